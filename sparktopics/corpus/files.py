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

#: By a file's extension, the Spark reader that an error suggests for it.
_OTHER_FORMATS = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "json", "ndjson": "json", "orc": "orc"}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|bz2|zst|xz)$")
#: A first line of column names. It is strict, so that a damaged Parquet file is not taken for CSV.
_CSV_HEADER = re.compile(rb'[\w" .-]*([,;\t][\w" .-]+)+\r?\n')
#: By its width in bits, the type that Spark reads an unsigned integer as.
_UNSIGNED = {8: ShortType(), 16: IntegerType(), 32: LongType(), 64: DecimalType(20, 0)}


def read_documents(spark: SparkSession, files: Sequence[InputFile], wanted: Sequence[ColumnSpec]) -> DataFrame:
    """Read the `wanted` columns of Parquet files, whose schemas may differ.

    Spark is told each file's schema, since it would fail on some types even in columns that are not used.

    Args:
        spark: The session to read with.
        files: The files of an export.
        wanted: The columns to take, with the id first.

    Returns:
        The rows of all the files, as `select_columns` gives them.

    Raises:
        InputError: There is no file, a file is not Parquet, a column is missing or has a wrong type, or some files
            have string ids and others not.
    """
    if not files:
        raise InputError("There are no finished Parquet files in the input.")
    by_schema: dict[tuple[StructField, ...], list[Location]] = defaultdict(list)
    for file, schema in zip(files, for_each_file(_read_schema, files), strict=True):
        names = {find_column(schema.names, column, where=str(file.location)) for column in wanted}
        fields = (StructField(name, _spark_type(schema.field(name).type, name)) for name in sorted(names))
        by_schema[tuple(fields)].append(file.location)
    frames = [select_columns(_read_fields(spark, fields, group), wanted) for fields, group in by_schema.items()]
    id_types = {frame.schema["doc_id"].dataType.simpleString() for frame in frames}
    if "string" in id_types and len(id_types) > 1:
        raise InputError(f"The files disagree on the type of {wanted[0].name!r}: {', '.join(sorted(id_types))}.")
    return reduce(lambda left, right: left.unionByName(right), frames)


def _read_fields(spark: SparkSession, fields: Sequence[StructField], files: list[Location]) -> DataFrame:
    """Read `fields` from files that agree on their types."""
    # Spark 3.5 reads no column whose type is null, or a list of nulls; and there is nothing in one.
    void = [field for field in fields if "void" in field.dataType.simpleString()]
    frame = read_files(spark, files, StructType([field for field in fields if field not in void]))
    nulls = [F.lit(None).cast(field.dataType).alias(field.name) for field in void]
    return frame.select("*", *nulls)


def column_names(file: InputFile) -> list[str]:
    """Return the names of a file's columns.

    Raises:
        InputError: The file cannot be read as Parquet.
    """
    return _read_schema(file).names


def _read_schema(file: InputFile) -> pa.Schema:
    """Read a Parquet file's schema, or raise an InputError that says what the file is instead."""
    try:
        if footer := read_footer(file.location, file.size):
            return footer.schema_arrow
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file.location} cannot be read as Parquet: {error}") from None
    if reader := _guess_format(file.location):
        raise InputError(
            f"{file.location} is {reader.upper()}, not Parquet. Convert it, or pass it from Python as a DataFrame: "
            f"sparktopics.index(spark.read.{reader}(...), library)."
        )
    raise InputError(f"{file.location} is not a Parquet file, or it is cut short.")


def _guess_format(file: Location) -> str | None:
    """Name the Spark reader for a file that is not Parquet, or return None."""
    extension = _COMPRESSION_SUFFIX.sub("", file.uri.lower()).rpartition(".")[2]
    if extension in _OTHER_FORMATS:
        return _OTHER_FORMATS[extension]
    # The name may mislead, as after `to_csv("corpus.parquet")`.
    head = file.read(0, 200).removeprefix(codecs.BOM_UTF8).lstrip()
    if head.startswith((b"{", b"[")):
        return "json"
    return "csv" if _CSV_HEADER.match(head) else None


def _spark_type(kind: pa.DataType, name: str) -> DataType:
    """Return the type that Spark reads the column `name` as, including Arrow types that PySpark does not convert."""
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
