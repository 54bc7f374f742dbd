"""What the folders around an input say of it: that it is part of a table, or that it is still being written."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from sparktopics.errors import InputError
from sparktopics.storage.location import Entry, Location

#: A job's folder for its unfinished output, which may belong anywhere below the folder that holds it.
_STAGING = re.compile(r"_temporary|__magic.*|\.(spark|hive)-staging.*")
_PARTIAL_FILE = re.compile(r".*(\._COPYING_|\.inprogress(\.[\w-]+)?|\.parquet\.(tmp|part))(?<!\.crc)")
_TABLE_FORMATS = {"_delta_log": "Delta", ".hoodie": "Hudi"}
_ICEBERG_METADATA = re.compile(r"(v\d+|\d+-.*?)(\.gz)?\.metadata\.json(\.gz)?")
_STREAM_LOG, _STREAM_BATCH = "_spark_metadata", re.compile(r"(\d+)(\.compact)?")


def is_unfinished(name: str) -> bool:
    """Whether writers give this name to what they have not finished."""
    return bool(_STAGING.fullmatch(name) or _PARTIAL_FILE.fullmatch(name))


class ExportFolders:
    """Answers for many files, and looks into each folder once."""

    def __init__(self) -> None:
        self._listings: dict[str, list[Entry]] = {}
        self._streams: dict[str, frozenset[str] | None] = {}

    def children(self, folder: Location) -> list[Entry]:
        if folder.uri not in self._listings:
            self._listings[folder.uri] = folder.children()
        return self._listings[folder.uri]

    def is_committed(self, file: Location) -> bool:
        """False for a file in a stream's output that its log does not list. Raises InputError for a table's file."""
        logs = ((each.name, self.committed_in(each.parent)) for each in (file, file.resolved()))
        return all(names is None or name in names for name, names in logs)

    def committed_in(self, folder: Location) -> frozenset[str] | None:
        """The names of the committed files, if a stream writes to this folder or to one above it.

        Raises InputError if it is a table's folder or lies in one, since those files hold deleted and former rows too.
        """
        if folder.uri not in self._streams:
            if kind := self._table_format(folder):
                raise InputError(
                    f"{folder} is {'an' if kind == 'Iceberg' else 'a'} {kind} table, not plain Parquet: its files hold "
                    "deleted rows too. Pass it from Python as a DataFrame: "
                    f"sparktopics.index(spark.read.format({kind.lower()!r}).load(...), library)."
                )
            above = self.committed_in(folder.parent) if folder.parent.uri != folder.uri else None
            self._streams[folder.uri] = _stream_files(folder / _STREAM_LOG) if self.is_stream(folder) else above
        return self._streams[folder.uri]

    def is_stream(self, folder: Location) -> bool:
        return self.holds(folder, _STREAM_LOG)

    def unfinished_in(self, folder: Location, with_files: bool) -> Iterator[Location]:
        """What writers have left directly in a folder that is not itself part of the input."""
        with suppress(OSError):  # a file may be readable in a folder that cannot be listed
            for entry in self.children(folder):
                if _STAGING.fullmatch(entry.name) or (with_files and is_unfinished(entry.name)):
                    yield folder / entry.name

    def holds(self, folder: Location, name: str) -> bool:
        if folder.uri in self._listings:
            return any(entry.name == name for entry in self._listings[folder.uri])
        with suppress(OSError):  # access to an input need not reach the folders above it
            return (folder / name).entry() is not None
        return False

    def _table_format(self, folder: Location) -> str | None:
        if self.holds(folder, "metadata"):
            with suppress(OSError):
                if any(_ICEBERG_METADATA.fullmatch(entry.name) for entry in self.children(folder / "metadata")):
                    return "Iceberg"
        return next((kind for name, kind in _TABLE_FORMATS.items() if self.holds(folder, name)), None)


def _stream_files(log: Location) -> frozenset[str]:
    """By name alone, which is unique: the log's paths are absolute, and the folder may have been moved."""
    batches = sorted((int(m[1]), m[0]) for entry in log.children() if (m := _STREAM_BATCH.fullmatch(entry.name)))
    first = max((number for number, name in batches if name.endswith(".compact")), default=0)  # it has all before it
    batches = [batch for batch in batches if batch[0] >= first]
    if [number for number, _ in batches] != list(range(first, first + len(batches))):
        raise InputError(f"The stream's log {log} is damaged: a batch after {first} is missing.")
    try:
        actions = [json.loads(line) for _, name in batches for line in (log / name).read().splitlines()[1:]]
        return frozenset(unquote(each["path"].rpartition("/")[2]) for each in actions if each["action"] == "add")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The stream's log {log} is damaged: {error}") from None
