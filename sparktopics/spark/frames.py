"""Between Arrow and DataFrames, in ways that Spark 3.5 and 4 share."""

import pyarrow as pa
from pyspark import RDD
from pyspark.serializers import NoOpSerializer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema


def to_dataframe(spark: SparkSession, table: pa.Table) -> DataFrame:
    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))


def arrow_batches(frame: DataFrame) -> tuple[RDD[bytes], pa.Schema]:
    """For `pa.ipc.read_record_batch`. By way of `mapInArrow`, a second set of Python workers would have to start."""
    spark = frame.sparkSession
    return RDD(frame._jdf.toArrowBatchRdd().toJavaRDD(), spark.sparkContext, NoOpSerializer()), to_arrow_schema(
        frame.schema
    )
