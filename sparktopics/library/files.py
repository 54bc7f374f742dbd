"""Listing a version's files, and checking that they are those that were published.

In each function `version` is a version's folder, and `folder` the name of one inside it, such as `documents`.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pyarrow as pa

from sparktopics.errors import DamagedVersion
from sparktopics.library.encoding import parse_parquet
from sparktopics.library.layout import MODEL
from sparktopics.library.manifest import Manifest
from sparktopics.storage.location import Location, is_hidden
from sparktopics.storage.parquet import for_each_file, read_footer


class File(NamedTuple):
    """What the commit log records of a file."""

    size: int  # in bytes
    rows: int | None  # None unless it is whole Parquet


#: By path within the version.
Files = Mapping[str, File]


def file_sizes(version: Location, folder: str = "") -> dict[str, int]:
    """Return the size of each file at any depth in `folder`, or in the whole version, by its path in the version."""
    found: dict[str, int] = {}
    for entry in (version / folder if folder else version).listing():
        path = f"{folder}/{entry.name}" if folder else entry.name
        if not (is_hidden(entry.name) or entry.is_dangling):
            found |= file_sizes(version, path) if entry.is_folder else {path: entry.size}
    return found


def list_files(version: Location, folder: str = "") -> Files:
    """Return the files that are now in `folder`, or in the whole version, with their row counts."""
    sizes = file_sizes(version, folder)

    def measure(path: str) -> File:
        try:
            footer = read_footer(version / path, sizes[path]) if path.endswith(".parquet") else None
        except pa.ArrowException:
            footer = None
        return File(sizes[path], footer.metadata.num_rows if footer else None)

    return dict(zip(sizes, for_each_file(measure, sizes), strict=True))


def list_whole_version(version: Location, manifest: Manifest) -> Files:
    """Return all of a version's files. Raises DamagedVersion unless they add up to what its `manifest` says."""
    found = list_files(version)
    for folder in manifest.folders:
        check_against_manifest(version, folder, files_in(found, folder), manifest)
    return found


def files_in(files: Files, folder: str) -> Files:
    """Return those of `files` that lie in `folder`."""
    return {path: file for path, file in files.items() if path.startswith(f"{folder}/")}


def check_against_commit(version: Location, folder: str, published: Files) -> None:
    """Raise DamagedVersion unless `folder` holds just the `published` files, with their sizes."""
    found = file_sizes(version, folder)
    for path in sorted({*published, *found}):
        if path not in found:
            raise _damaged(version, folder, f"its file {path} is missing")
        if path not in published:
            raise _damaged(version, folder, f"the file {path} was not published with it")
        if found[path] != published[path].size:
            raise _damaged(version, folder, f"{path} has {found[path]:,} bytes, not {published[path].size:,}")


def check_against_manifest(version: Location, folder: str, files: Files, manifest: Manifest) -> None:
    """Raise DamagedVersion unless the `files` found in `folder` are whole, and add up to what `manifest` counts."""
    if not files:
        raise _damaged(version, folder, "it has no files")
    if folder == MODEL:
        for path in (f"{MODEL}/{name}" for name in manifest.model_checksums):
            if path not in files:
                raise _damaged(version, folder, f"its file {path} is missing")
    for path, file in files.items():
        if file.rows is None and path != f"{MODEL}/model.json":
            raise _damaged(version, folder, f"{path} is not whole Parquet")

    rows = sum(file.rows or 0 for file in files.values())
    counted = {"documents": manifest.counts.documents, "changes": sum(manifest.changes.values())}
    if folder in counted and rows != counted[folder]:
        raise _damaged(version, folder, f"its files have {rows:,} rows, but the manifest counts {counted[folder]:,}")


def read_parts(version: Location, folder: str, files: Files, columns: list[str] | None) -> Iterator[pa.Table]:
    """Yield the `columns` of each of a table's `files`. Raises DamagedVersion for one that is not as recorded."""
    for path, file in files.items():
        try:
            table = parse_parquet((version / path).read(), columns)
        except (OSError, pa.ArrowException) as error:
            raise _damaged(version, folder, f"{path} cannot be read: {error}") from None
        if len(table) != file.rows:
            raise _damaged(version, folder, f"{path} has {len(table):,} rows, not {file.rows:,}")
        yield table


def _damaged(version: Location, folder: str, fault: str) -> DamagedVersion:
    return DamagedVersion(f"{version / folder} is missing or damaged: {fault}.")
