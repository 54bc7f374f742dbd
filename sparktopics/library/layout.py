"""The names inside a library, and its small files."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sparktopics.errors import LibraryError
from sparktopics.storage.location import Location

FORMAT_VERSION = 3
IDENTITY, CURRENT, MANIFEST, REPORT = "library.json", "CURRENT", "manifest.json", "report.html"
VERSIONS, CURATION, WORK = "versions", "curation", "work"
TABLES = ("documents", "topics", "clusters", "hierarchy", "changes", "topic_history")

_VERSION = re.compile(r"versions/(\d{6,})-\w+")
_NAME = re.compile(r"(?:versions/)?([0-9]{1,18})(-\w+)?/?")


def is_library(root: Location) -> bool:
    entry = root.entry()
    return entry is not None and entry.is_folder and (root / IDENTITY).entry() is not None


def current_version(root: Location) -> str | None:
    """The published version's path within the library; None before the first."""
    if (root / CURRENT).entry() is None:
        return None
    version = (root / CURRENT).read().decode(errors="replace").strip()
    if not _VERSION.fullmatch(version):
        raise LibraryError(f"{root / CURRENT} is damaged: it should name a version, but holds {version[:80]!r}.")
    return version


def number_of(version: str | None) -> int:
    """0 for what is no version."""
    return int(match[1]) if (match := _VERSION.fullmatch(version or "")) else 0


def number_in(name: str | int) -> int | None:
    return int(match[1]) if (match := _NAME.fullmatch(str(name).strip())) else None


def find_version(versions: list[str], name: str | int) -> str | None:
    """A version may be named by its number, its folder's name, or its path in the library."""
    match = _NAME.fullmatch(str(name).strip())
    return next((v for v in versions if match and number_of(v) == int(match[1]) and v.endswith(match[2] or "")), None)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def read_manifest(version: Location) -> dict[str, Any]:
    try:
        manifest = json.loads((version / MANIFEST).read())
        found = int(manifest["format_version"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LibraryError(f"{version / MANIFEST} is missing or damaged: {error}") from None
    if found > FORMAT_VERSION:
        raise LibraryError(
            f"{version} has format {found}, but this release reads up to {FORMAT_VERSION}. Upgrade sparktopics."
        )
    return manifest


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace") + b"\n"


def parquet_bytes(table: pa.Table, **options: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


def part_name(number: int = 0) -> str:
    return f"part-{number:05d}.parquet"


def parse_parquet(data: bytes, columns: list[str] | None = None) -> pa.Table:
    if (file := pq.ParquetFile(pa.BufferReader(data))).num_row_groups:
        return file.read(columns)
    return file.schema_arrow.empty_table().select(columns or file.schema_arrow.names)  # older pyarrow cannot read it


def table_parts(folder: Location, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """A table, one file at a time."""
    try:
        names = [entry.name for entry in folder.children() if entry.name.startswith("part-")]
        if not names:
            raise FileNotFoundError("it has no files")
        for name in names:
            yield parse_parquet((folder / name).read(), columns)
    except (OSError, pa.ArrowException) as error:
        raise LibraryError(f"The table {folder} is missing or damaged: {error}") from None
