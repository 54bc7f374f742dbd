"""Reading the footers of Parquet files, which hold their schemas and row counts, for many files at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from sparktopics.storage.location import Location

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAGIC = b"PAR1"
#: A file ends with its metadata's length, in four bytes, and the magic.
_TAIL_BYTES = 8
#: On an object store each file is a request that mostly waits. More at once hide more of that, but load the store.
_FILES_AT_ONCE = 16


def read_footer(file: Location, size: int) -> pq.ParquetFile | None:
    """Read the footer of a Parquet `file` of `size` bytes.

    Returns:
        A `ParquetFile` that has the schema and metadata but no rows, or None if the file does not end as Parquet does.

    Raises:
        OSError: The file cannot be read, or its footer is damaged.
        pyarrow.ArrowException: Its footer is invalid.
    """
    tail = file.read(max(size - _TAIL_BYTES, 0))
    footer_bytes = int.from_bytes(tail[:4], "little") + _TAIL_BYTES
    if tail[4:] != _MAGIC or footer_bytes >= size:
        return None
    return pq.ParquetFile(pa.BufferReader(_MAGIC + file.read(size - footer_bytes)))


def for_each_file(function: Callable[[Item], Result], files: Iterable[Item]) -> list[Result]:
    """Call `function` on each of `files`, in several threads, and return the results in order."""
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        return list(pool.map(function, files))
