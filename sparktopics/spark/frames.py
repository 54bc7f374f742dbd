"""Small Arrow tables as DataFrames, on any Spark."""

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema


def frame_of(spark: SparkSession, table: pa.Table) -> DataFrame:
    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))
