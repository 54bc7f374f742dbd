"""Finding the input's Parquet files, and reading only the columns in use."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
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

from sparktopics.corpus.columns import Wanted, find_column, select_columns
from sparktopics.errors import InputError
from sparktopics.storage.hadoop import is_hidden, matches
from sparktopics.storage.location import Location

_MAGIC = b"PAR1"
_NOTES = re.compile(r"(?i)(readme|license|licence|manifest|thumbs\.db|desktop\.ini).*|.*\.(md|txt|rst|crc|log|ya?ml)")
_UNFINISHED = re.compile(
    r"_temporary|\.(spark|hive)-staging.*|.*(\._COPYING_|\.inprogress(\.[\w-]+)?|\.parquet\.(tmp|part))(?<!\.crc)"
)
_OTHER_FORMATS = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "json", "ndjson": "json", "orc": "orc"}
_TABLE_FORMATS = {"_delta_log": "Delta", ".hoodie": "Hudi"}
_STRICT = {"ignoreCorruptFiles": "false", "ignoreMissingFiles": "false"}
#: On an object store, each is two requests that mostly wait.
_FOOTERS_AT_ONCE = 16
_UNSIGNED = {8: ShortType(), 16: IntegerType(), 32: LongType(), 64: DecimalType(20, 0)}


class InputFile(NamedTuple):
    location: Location
    size: int


class Export(NamedTuple):
    files: list[InputFile]
    unfinished: list[Location]  # what writers leave while they are at work
    is_marked_done: bool  # by a _SUCCESS file in each folder that was named

    @property
    def listing(self) -> list[dict[str, Any]]:
        return [{"path": str(file.location), "bytes": file.size} for file in self.files]


def find_export(spark: SparkSession, names: Sequence[str]) -> Export:
    """The named files, and the data files anywhere below the named folders."""
    if not names:
        raise InputError("No input was named.")
    found: dict[str, InputFile] = {}
    unfinished: list[Location] = []
    are_done = []
    for location in (each for name in names for each in matches(spark, name)):
        try:
            if (entry := location.entry()) is None:
                raise InputError(f"The input {location} does not exist.")
            if not entry.is_folder and is_hidden(entry.name):
                raise InputError(f"Spark skips files whose names begin with a dot or an underscore: rename {location}.")
            files = list(_below(location, unfinished)) if entry.is_folder else [InputFile(location, entry.size)]
            are_done.append(entry.is_folder and (location / "_SUCCESS").entry() is not None)
        except OSError as error:
            raise InputError(f"The input {location} cannot be read: {error}") from None
        if not files and not unfinished:
            raise InputError(f"There are no Parquet files in {location}.")
        found |= {file.location.uri: file for file in files}
    return Export(list(found.values()), unfinished, all(are_done))


def _below(folder: Location, unfinished: list[Location]) -> Iterator[InputFile]:
    children = folder.children()
    if any(child.name == "library.json" for child in children):  # a library kept beside its input
        return
    for name, is_folder, size in children:
        if kind := _TABLE_FORMATS.get(name):  # its files hold deleted and former rows too
            raise InputError(
                f"{folder} is a {kind} table, not plain Parquet. Pass it from Python as a DataFrame: "
                f"sparktopics.index(spark.read.format({kind.lower()!r}).load(...), library)."
            )
        if _UNFINISHED.fullmatch(name):
            unfinished.append(folder / name)
        elif is_hidden(name):
            continue
        elif is_folder:
            yield from _below(folder / name, unfinished)
        elif name.lower().endswith(".parquet") or not _NOTES.fullmatch(name):
            yield InputFile(folder / name, size)


def read_documents(spark: SparkSession, files: Sequence[InputFile], wanted: Sequence[Wanted]) -> DataFrame:
    """As `select_columns`. Spark is given each file's schema, since it would fail on some types of unused columns."""
    if not files:
        raise InputError("There are no finished Parquet files in the input.")
    by_schema: dict[tuple[StructField, ...], list[str]] = defaultdict(list)
    with ThreadPoolExecutor(_FOOTERS_AT_ONCE) as pool:
        schemas = list(pool.map(_schema, files))
    for file, schema in zip(files, schemas, strict=True):
        names = {find_column(schema.names, column, where=str(file.location)) for column in wanted}
        fields = (StructField(name, _spark_type(schema.field(name).type, name)) for name in sorted(names))
        by_schema[tuple(fields)].append(file.location.pattern)
    frames = [select_columns(_read(spark, fields, paths), wanted) for fields, paths in by_schema.items()]
    id_types = {frame.schema["doc_id"].dataType.simpleString() for frame in frames}
    if "string" in id_types and len(id_types) > 1:
        raise InputError(f"The files disagree on the type of {wanted[0].name!r}: {', '.join(sorted(id_types))}.")
    return reduce(lambda left, right: left.unionByName(right), frames)


def _read(spark: SparkSession, fields: Sequence[StructField], paths: list[str]) -> DataFrame:
    """Spark 3.5 reads no column whose type is null, or a list of nulls; and there is nothing in one."""
    void = [field.name for field in fields if "void" in field.dataType.simpleString()]
    schema = StructType([field for field in fields if field.name not in void])
    frame = spark.read.schema(schema).options(**_STRICT).parquet(*paths)
    return frame.select(
        "*", *(F.lit(None).cast(field.dataType).alias(field.name) for field in fields if field.name in void)
    )


def column_names(file: InputFile) -> list[str]:
    return _schema(file).names


def _schema(file: InputFile) -> pa.Schema:
    try:
        tail = file.location.read(max(file.size - 8, 0))
        if tail[4:] == _MAGIC and (length := int.from_bytes(tail[:4], "little") + 8) < file.size:
            return pq.read_schema(pa.BufferReader(_MAGIC + file.location.read(file.size - length)))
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
