"""Finding the files that an input's names stand for.

An *export* is the set of Parquet files that some other job has written for us to index. It may be named by files,
folders or globs, and that job may still be writing it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pyspark.sql import SparkSession

from sparktopics.corpus.export_folders import ExportFolders, is_unfinished
from sparktopics.errors import InputError
from sparktopics.progress import log
from sparktopics.spark.runtime import check_path_encoding
from sparktopics.storage.hadoop import expand_glob
from sparktopics.storage.location import Entry, Location, is_hidden

#: Files that people and tools leave beside data. Any other file in an input's folder must be Parquet.
_SIDECAR_FILE = re.compile(
    r"(?i)(readme|license|licence|manifest|thumbs\.db|desktop\.ini).*|.*\.(md|txt|rst|crc|log|ya?ml)"
)


class InputFile(NamedTuple):
    """A data file of the input, with its `size` in bytes."""

    location: Location
    size: int


class Export(NamedTuple):
    """The files of an input, and the signs of whether their writer has finished.

    Attributes:
        files: The data files, each once.
        unfinished: The temporary files and folders that a writer has there while it is at work.
        is_marked_done: Whether there is a `_SUCCESS` file in or around everything that was named.
    """

    files: list[InputFile]
    unfinished: list[Location]
    is_marked_done: bool

    @property
    def listing(self) -> list[dict[str, Any]]:
        """Each file's path and size, as the manifest stores them."""
        return [{"path": str(file.location), "bytes": file.size} for file in self.files]


def find_export(spark: SparkSession, names: Sequence[str]) -> Export:
    """Find the named files, and the data files anywhere below the named folders.

    Of a stream's output, only the committed files are taken.

    Args:
        spark: The session whose file systems and credentials are used.
        names: Paths, URIs or globs.

    Raises:
        InputError: A name stands for nothing or cannot be read, a link leads nowhere, or the input is part of a Delta,
            Hudi or Iceberg table.
    """
    if not names:
        raise InputError("No input was named.")
    matched = []
    for name in names:
        with _reading_input(name):
            matched.append(expand_glob(spark, name))
    search = _ExportSearch(common_path=posixpath.commonpath([_normalised_uri(each.base) for each in matched]))
    for matches in matched:
        for location in matches.locations:
            with _reading_input(str(location)):
                check_path_encoding(spark, location)
                search.add(location)
    for file in search.files.values():
        check_path_encoding(spark, file.location)
    if search.uncommitted:
        log.info("Left out %d files that their stream has not committed.", search.uncommitted)
    return Export(list(search.files.values()), search.unfinished, search.is_marked_done)


@contextmanager
def _reading_input(name: str) -> Iterator[None]:
    """Turn an OSError within the block into an InputError about `name`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"The input {name} cannot be read: {error}") from None


class _ExportSearch:
    """Gathers an export from its named files and folders, all of which lie in `common_path`."""

    def __init__(self, common_path: str) -> None:
        self.files: dict[str, InputFile] = {}  # by URI, as names may overlap
        self.unfinished: list[Location] = []
        self.is_marked_done = True
        self.uncommitted = 0
        self._common_path = common_path
        self._folders = ExportFolders()

    def add(self, location: Location) -> None:
        """Take in a file or folder that was named, or that a glob matched."""
        entry = location.entry()
        if entry is None:
            raise InputError(f"The input {location} does not exist.")
        if not entry.is_folder and is_hidden(entry.name):
            raise InputError(f"Spark skips files whose names begin with a dot or an underscore: rename {location}.")
        self._note_writers(location, entry.is_folder)
        found = list(self._files_at(location, entry))
        if not (found or self.unfinished or self.uncommitted):
            raise InputError(f"There are no Parquet files in {location}.")
        self.files |= {file.location.uri: file for file in found}

    def _note_writers(self, location: Location, is_folder: bool) -> None:
        """Look around `location` for signs that its writer is at work, or has finished."""
        enclosing = list(self._enclosing_folders(location, is_folder))
        # Another file's upload is no concern of one file that is named outright.
        is_lone_file = not is_folder and self._common_path == _normalised_uri(location)
        for folder in enclosing:
            is_nearest = folder is enclosing[0]
            self.unfinished += self._folders.unfinished_in(folder, with_files=is_nearest and not is_lone_file)
        self.unfinished += [each for each in (location, *location.ancestors()) if is_unfinished(each.name)]
        folders = [location, *enclosing] if is_folder else enclosing
        self.is_marked_done &= any(self._folders.holds(folder, "_SUCCESS") for folder in folders)

    def _enclosing_folders(self, location: Location, is_folder: bool) -> Iterator[Location]:
        """Yield the folders above `location` that are part of the same export, the nearest first.

        Those are a file's own folder, the one above a partition such as `year=2026`, and any within the common path.
        """
        child = location
        for folder in location.ancestors():
            is_own_folder = child is location and not is_folder
            is_above_partition = "=" in child.name
            is_within_common = f"{_normalised_uri(folder)}/".startswith(f"{self._common_path}/")
            if not (is_own_folder or is_above_partition or is_within_common):
                return
            yield folder
            child = folder

    def _files_at(self, location: Location, entry: Entry) -> Iterator[InputFile]:
        """Yield the file at `location` unless it is uncommitted, or the data files below that folder."""
        if entry.is_dangling:
            raise InputError(f"The input {location} is a link to {location.resolved()}, which does not exist.")
        if entry.is_folder:
            yield from self._files_below(location)
        elif self._folders.is_committed(location):
            yield InputFile(location, entry.size)
        else:
            self.uncommitted += 1

    def _files_below(self, folder: Location) -> list[InputFile]:
        """List the data files at any depth below `folder`, and note the unfinished ones."""
        children = self._folders.children(folder)
        if any(child.name == "library.json" for child in children):  # a library kept beside its input
            return []
        committed = self._folders.committed_in(folder)
        found: list[InputFile] = []
        for child in children:
            if is_unfinished(child.name):
                self.unfinished.append(folder / child.name)
            elif not (is_hidden(child.name) or _is_sidecar(child)):
                found += self._files_at(folder / child.name, child)
        if committed and self._folders.is_stream(folder):
            missing = committed - {file.location.name for file in found}
            if missing:
                raise InputError(f"The stream in {folder} has committed {min(missing)}, but that file is missing.")
        return found


def _is_sidecar(entry: Entry) -> bool:
    """Whether this is a file, such as a README, that is not meant as data."""
    may_be_data = entry.is_folder or entry.name.lower().endswith(".parquet")
    return not may_be_data and bool(_SIDECAR_FILE.fullmatch(entry.name))


def _normalised_uri(location: Location) -> str:
    """Return the URI in the form that `commonpath` gives, which has no doubled slashes."""
    return posixpath.normpath(location.uri)
