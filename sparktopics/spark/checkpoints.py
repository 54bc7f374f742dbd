"""Cutting an RDD's lineage, with no checkpoint folder set on the caller's session."""

from pyspark import RDD
from pyspark.sql import SparkSession

from sparktopics.storage.location import Location


class Checkpoints:
    """Saves records in a folder that every executor can reach. The folder's owner removes it."""

    def __init__(self, spark: SparkSession, folder: Location) -> None:
        self._spark, self._folder, self._saved = spark, folder, 0

    def save(self, records: RDD[bytes]) -> RDD[bytes]:
        """The same records, read from files. Those of the former call are deleted."""
        self._saved += 1
        target, schema = self._folder / str(self._saved), "record binary"
        rows = self._spark.createDataFrame(records.map(lambda record: (record,)), schema)
        rows.write.option("maxRecordsPerFile", 1).parquet(target.uri)  # or the writer would buffer a hundred of them
        if self._saved > 1:
            (self._folder / str(self._saved - 1)).remove_folder()
        read = self._spark.read.schema(schema).options(ignoreCorruptFiles=False, ignoreMissingFiles=False)
        return read.parquet(target.pattern).rdd.map(lambda row: bytes(row[0]))
