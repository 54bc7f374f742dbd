"""Finding the files that an input's names stand for."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pyspark.sql import SparkSession

from sparktopics.corpus.export_folders import ExportFolders, is_unfinished
from sparktopics.errors import InputError
from sparktopics.progress import log
from sparktopics.spark.runtime import check_name
from sparktopics.storage.hadoop import matches
from sparktopics.storage.location import Entry, Location, is_hidden

_NOTES = re.compile(r"(?i)(readme|license|licence|manifest|thumbs\.db|desktop\.ini).*|.*\.(md|txt|rst|crc|log|ya?ml)")


class InputFile(NamedTuple):
    location: Location
    size: int


class Export(NamedTuple):
    files: list[InputFile]
    unfinished: list[Location]  # what writers leave while they are at work
    is_marked_done: bool  # by a _SUCCESS file in or around everything that was named

    @property
    def listing(self) -> list[dict[str, Any]]:
        return [{"path": str(file.location), "bytes": file.size} for file in self.files]


def find_export(spark: SparkSession, names: Sequence[str]) -> Export:
    """The named files, and the data files anywhere below the named folders.

    Raises InputError for a name that stands for nothing, a link that leads nowhere, and any part of a Delta, Hudi or
    Iceberg table. Of a stream's output, only the committed files are taken.
    """
    if not names:
        raise InputError("No input was named.")
    search, place = _Search(), names[0]
    try:
        matched = [matches(spark, place := name) for name in names]
        common = posixpath.commonpath([_path_of(base) for base, _ in matched])
        for location in (each for _, found in matched for each in found):
            place = str(location)
            check_name(spark, location)
            search.add(location, common)
    except OSError as error:
        raise InputError(f"The input {place} cannot be read: {error}") from None
    for file in search.files.values():
        check_name(spark, file.location)
    if search.uncommitted:
        log.info("Left out %d files that their stream has not committed.", search.uncommitted)
    return Export(list(search.files.values()), search.unfinished, all(search.are_done))


class _Search:
    def __init__(self) -> None:
        self.files: dict[str, InputFile] = {}
        self.unfinished: list[Location] = []
        self.are_done: list[bool] = []
        self.uncommitted = 0
        self._around = ExportFolders()

    def add(self, location: Location, common: str) -> None:
        """`common` is the path that all of the input lies in."""
        if (entry := location.entry()) is None:
            raise InputError(f"The input {location} does not exist.")
        if not entry.is_folder and is_hidden(entry.name):
            raise InputError(f"Spark skips files whose names begin with a dot or an underscore: rename {location}.")
        folders = list(_export_folders(location, entry.is_folder, common))
        for folder in folders:
            # Another file's upload is no concern of one file that is named outright.
            is_alone = not entry.is_folder and common == _path_of(location)
            self.unfinished += self._around.unfinished_in(folder, with_files=folder is folders[0] and not is_alone)
        self.unfinished += [each for each in (location, *location.ancestors()) if is_unfinished(each.name)]
        self.are_done.append(
            any(self._around.holds(each, "_SUCCESS") for each in [location] * entry.is_folder + folders)
        )

        found = list(self._files_at(location, entry))
        if not found and not self.unfinished and not self.uncommitted:
            raise InputError(f"There are no Parquet files in {location}.")
        self.files |= {file.location.uri: file for file in found}

    def _files_at(self, location: Location, entry: Entry) -> Iterator[InputFile]:
        if entry.is_dangling:
            raise InputError(f"The input {location} is a link to {location.resolved()}, which does not exist.")
        if entry.is_folder:
            yield from self._files_below(location)
        elif self._around.is_committed(location):
            yield InputFile(location, entry.size)
        else:
            self.uncommitted += 1

    def _files_below(self, folder: Location) -> list[InputFile]:
        children = self._around.children(folder)
        if any(child.name == "library.json" for child in children):  # a library kept beside its input
            return []
        committed = self._around.committed_in(folder)
        found: list[InputFile] = []
        for child in children:
            is_note = (
                not child.is_folder and not child.name.lower().endswith(".parquet") and _NOTES.fullmatch(child.name)
            )
            if is_unfinished(child.name):
                self.unfinished.append(folder / child.name)
            elif not (is_hidden(child.name) or is_note):
                found += self._files_at(folder / child.name, child)
        if committed and self._around.is_stream(folder) and (lost := committed - {f.location.name for f in found}):
            raise InputError(f"The stream in {folder} has committed {min(lost)}, but that file is missing.")
        return found


def _export_folders(location: Location, is_folder: bool, common: str) -> Iterator[Location]:
    """The folders above `location` that are part of the same export, the nearest first.

    Those are a file's own folder, the one above a partition such as `year=2026`, and any within `common`.
    """
    below, is_file = location, not is_folder
    for folder in location.ancestors():
        is_common = f"{_path_of(folder)}/".startswith(f"{common}/")
        if not (is_file or "=" in below.name or is_common):
            return
        yield folder
        below, is_file = folder, False


def _path_of(location: Location) -> str:
    """Its URI in the form that `commonpath` gives."""
    return posixpath.normpath(location.uri)
