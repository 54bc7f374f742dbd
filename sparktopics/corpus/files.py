"""Reading the columns in use from the input's Parquet files."""

import codecs
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import (
    ArrayType,
    BinaryType,
    DataType,
    DecimalType,
    IntegerType,
    LongType,
    ShortType,
    StringType,
    StructField,
    StructType,
)

from sparktopics.corpus.columns import ColumnSpec, find_column, select_columns
from sparktopics.corpus.export import InputFile
from sparktopics.errors import InputError
from sparktopics.spark.files import read_files
from sparktopics.storage.location import Location
from sparktopics.storage.parquet import for_each_file, read_footer

_OTHER_FORMATS = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "json", "ndjson": "json", "orc": "orc"}
_UNSIGNED = {8: ShortType(), 16: IntegerType(), 32: LongType(), 64: DecimalType(20, 0)}


def read_documents(spark: SparkSession, files: Sequence[InputFile], wanted: Sequence[ColumnSpec]) -> DataFrame:
    """As `select_columns`. Spark is given each file's schema, since it would fail on some types of unused columns."""
    if not files:
        raise InputError("There are no finished Parquet files in the input.")
    by_schema: dict[tuple[StructField, ...], list[Location]] = defaultdict(list)
    for file, schema in zip(files, for_each_file(_schema, files), strict=True):
        names = {find_column(schema.names, column, where=str(file.location)) for column in wanted}
        fields = (StructField(name, _spark_type(schema.field(name).type, name)) for name in sorted(names))
        by_schema[tuple(fields)].append(file.location)
    frames = [select_columns(_read(spark, fields, paths), wanted) for fields, paths in by_schema.items()]
    id_types = {frame.schema["doc_id"].dataType.simpleString() for frame in frames}
    if "string" in id_types and len(id_types) > 1:
        raise InputError(f"The files disagree on the type of {wanted[0].name!r}: {', '.join(sorted(id_types))}.")
    return reduce(lambda left, right: left.unionByName(right), frames)


def _read(spark: SparkSession, fields: Sequence[StructField], paths: list[Location]) -> DataFrame:
    """Spark 3.5 reads no column whose type is null, or a list of nulls; and there is nothing in one."""
    void = [field.name for field in fields if "void" in field.dataType.simpleString()]
    schema = StructType([field for field in fields if field.name not in void])
    frame = read_files(spark, paths, schema)
    return frame.select(
        "*", *(F.lit(None).cast(field.dataType).alias(field.name) for field in fields if field.name in void)
    )


def column_names(file: InputFile) -> list[str]:
    return _schema(file).names


def _schema(file: InputFile) -> pa.Schema:
    try:
        if footer := read_footer(*file):
            return footer.schema_arrow
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file.location} cannot be read as Parquet: {error}") from None
    name = re.sub(r"\.(gz|bz2|zst|xz)$", "", file.location.uri.lower())
    if reader := _OTHER_FORMATS.get(name.rpartition(".")[2]) or _text_format(file):
        raise InputError(
            f"{file.location} is {reader.upper()}, not Parquet. Convert it, or pass it from Python as a DataFrame: "
            f"sparktopics.index(spark.read.{reader}(...), library)."
        )
    raise InputError(f"{file.location} is not a Parquet file, or it is cut short.")


def _text_format(file: InputFile) -> str | None:
    """For the message about a file whose name does not tell, as after `to_csv("corpus.parquet")`."""
    head = file.location.read(0, 200).removeprefix(codecs.BOM_UTF8).lstrip()
    if head.startswith((b"{", b"[")):
        return "json"
    return "csv" if re.match(rb'[\w" .-]*([,;\t][\w" .-]+)+\r?\n', head) else None


def _spark_type(kind: pa.DataType, name: str) -> DataType:
    types = pa.types
    if types.is_dictionary(kind):
        return _spark_type(kind.value_type, name)
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return ArrayType(_spark_type(kind.value_type, name))
    if types.is_large_string(kind) or types.is_string_view(kind):
        return StringType()
    if types.is_large_binary(kind) or types.is_binary_view(kind):
        return BinaryType()
    if types.is_unsigned_integer(kind):
        return _UNSIGNED[kind.bit_width]
    try:
        return from_arrow_type(kind)
    except TypeError:
        raise InputError(f"The column {name!r} has the type {kind}, which Spark cannot read.") from None
