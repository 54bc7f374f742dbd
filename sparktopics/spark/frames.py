"""Making a DataFrame from Arrow, in a way that Spark 3.5 and 4 share."""

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema


def to_dataframe(spark: SparkSession, table: pa.Table) -> DataFrame:
    """Make a DataFrame of a small Arrow table. Its rows pass through Python objects."""
    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))
