"""Converting between Arrow and DataFrames, in ways that Spark 3.5 and 4 share."""

import pyarrow as pa
from pyspark import RDD
from pyspark.serializers import NoOpSerializer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema


def to_dataframe(spark: SparkSession, table: pa.Table) -> DataFrame:
    """Make a DataFrame of a small Arrow table. Its rows pass through Python objects."""
    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))


def arrow_batches(frame: DataFrame) -> tuple[RDD[bytes], pa.Schema]:
    """Return a DataFrame's rows as serialised Arrow batches, and the schema that `pa.ipc.read_record_batch` needs.

    The JVM makes the batches. By way of `mapInArrow`, a second set of Python workers would have to start.
    """
    java_batches = frame._jdf.toArrowBatchRdd().toJavaRDD()
    batches: RDD[bytes] = RDD(java_batches, frame.sparkSession.sparkContext, NoOpSerializer())
    return batches, to_arrow_schema(frame.schema)
