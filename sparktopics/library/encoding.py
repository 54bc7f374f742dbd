"""Records as JSON and tables as Parquet, to and from bytes, so that any file system can hold them."""

import json
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

Record = TypeVar("Record")


def json_bytes(value: Any) -> bytes:
    """Return `value` as indented JSON in UTF-8. Raises ValueError for NaN, which other readers would refuse."""
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace") + b"\n"


def parse_record(kind: type[Record], stored: Any) -> Record:
    """Fill the dataclass `kind` from parsed JSON, passing over unknown keys.

    Raises:
        ValueError: A key is missing, or has a value of another type. The message names the first.
    """
    try:
        return msgspec.convert(stored, kind)  # not pydantic, whose import would add a sixth to loading a model
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def parquet_bytes(table: pa.Table, **options: Any) -> bytes:
    """Return `table` as a Parquet file. `options` are those of `pyarrow.parquet.write_table`."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


def parse_parquet(data: bytes, columns: list[str] | None = None) -> pa.Table:
    """Return the `columns`, or all of them, of the Parquet file `data`."""
    file = pq.ParquetFile(pa.BufferReader(data))
    if not file.num_row_groups:  # older pyarrow cannot read such a file
        return file.schema_arrow.empty_table().select(columns or file.schema_arrow.names)
    return file.read(columns)
