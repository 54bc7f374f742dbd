"""Recognising, from the folders around an input, that it is part of a table or a stream, or is still being written.

A *table* is a Delta, Hudi or Iceberg table, whose Parquet files cannot be read on their own. A *stream* is the output
of Spark's Structured Streaming, where only the files that its log lists are *committed*.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from sparktopics.errors import InputError
from sparktopics.storage.location import Entry, Location

#: A job's folder for its unfinished output, which may belong anywhere below the folder that holds it.
_STAGING = re.compile(r"_temporary|__magic.*|\.(spark|hive)-staging.*")
#: A file that is being uploaded or written, but not the checksum that may be left of one.
_PARTIAL_FILE = re.compile(r".*(\._COPYING_|\.inprogress(\.[\w-]+)?|\.parquet\.(tmp|part))(?<!\.crc)")
#: By the name of the folder that marks such a table.
_TABLE_FORMATS = {"_delta_log": "Delta", ".hoodie": "Hudi"}
_ICEBERG_METADATA = re.compile(r"(v\d+|\d+-.*?)(\.gz)?\.metadata\.json(\.gz)?")
_STREAM_LOG = "_spark_metadata"
_STREAM_BATCH = re.compile(r"(\d+)(\.compact)?")


def is_unfinished(name: str) -> bool:
    """Whether writers give this name to what they have not finished."""
    return bool(_STAGING.fullmatch(name) or _PARTIAL_FILE.fullmatch(name))


class ExportFolders:
    """Answers questions about the folders of an export, and remembers what it reads, so that each is listed once."""

    def __init__(self) -> None:
        self._listings: dict[str, list[Entry]] = {}
        self._committed: dict[str, frozenset[str] | None] = {}

    def children(self, folder: Location) -> list[Entry]:
        """List `folder`, sorted by name."""
        if folder.uri not in self._listings:
            self._listings[folder.uri] = folder.children()
        return self._listings[folder.uri]

    def is_committed(self, file: Location) -> bool:
        """Whether `file` may be read: it is not in a stream's output, or that stream's log lists it.

        If it is a link, the same must hold of its target.

        Raises:
            InputError: As for `committed_in`.
        """
        for location in (file, file.resolved()):
            committed = self.committed_in(location.parent)
            if committed is not None and location.name not in committed:
                return False
        return True

    def committed_in(self, folder: Location) -> frozenset[str] | None:
        """Return the names of the committed files, or None if no stream writes to `folder` or to one above it.

        Raises:
            InputError: The folder is a table's or lies in one, whose files hold deleted and former rows too. Or the
                stream's log is damaged.
        """
        if folder.uri not in self._committed:
            if kind := self._table_format(folder):
                article = "an" if kind == "Iceberg" else "a"
                raise InputError(
                    f"{folder} is {article} {kind} table, not plain Parquet: its files hold "
                    "deleted rows too. Pass it from Python as a DataFrame: "
                    f"sparktopics.index(spark.read.format({kind.lower()!r}).load(...), library)."
                )
            above = self.committed_in(folder.parent) if folder.parent.uri != folder.uri else None
            self._committed[folder.uri] = _read_stream_log(folder / _STREAM_LOG) if self.is_stream(folder) else above
        return self._committed[folder.uri]

    def is_stream(self, folder: Location) -> bool:
        """Whether `folder` itself holds a stream's log."""
        return self.holds(folder, _STREAM_LOG)

    def unfinished_in(self, folder: Location, with_files: bool) -> Iterator[Location]:
        """Yield what writers have left directly in a folder that is not itself part of the input.

        That is their staging folders and, if `with_files`, their partial files.
        """
        with suppress(OSError):  # a file may be readable in a folder that cannot be listed
            for entry in self.children(folder):
                if _STAGING.fullmatch(entry.name) or (with_files and is_unfinished(entry.name)):
                    yield folder / entry.name

    def holds(self, folder: Location, name: str) -> bool:
        """Whether `folder` holds something of this name. False if it cannot be read."""
        if folder.uri in self._listings:
            return any(entry.name == name for entry in self._listings[folder.uri])
        with suppress(OSError):  # access to an input need not reach the folders above it
            return (folder / name).entry() is not None
        return False

    def _table_format(self, folder: Location) -> str | None:
        """Return the format of the table whose root is `folder`, or None."""
        if self.holds(folder, "metadata"):
            with suppress(OSError):
                if any(_ICEBERG_METADATA.fullmatch(entry.name) for entry in self.children(folder / "metadata")):
                    return "Iceberg"
        return next((kind for name, kind in _TABLE_FORMATS.items() if self.holds(folder, name)), None)


def _read_stream_log(log: Location) -> frozenset[str]:
    """Return the names of the files that a stream has committed.

    Names are unique, and the log's paths are of no use: they are absolute, and the folder may have been moved.
    """
    matches = (_STREAM_BATCH.fullmatch(entry.name) for entry in log.children())
    batches = sorted((int(match[1]), match[0]) for match in matches if match)
    # A compacted batch repeats all that came before it.
    first = max((number for number, name in batches if name.endswith(".compact")), default=0)
    batches = [(number, name) for number, name in batches if number >= first]
    if [number for number, _ in batches] != list(range(first, first + len(batches))):
        raise InputError(f"The stream's log {log} is damaged: a batch after {first} is missing.")
    try:
        # A batch is a line with its version, then a line of JSON for each file.
        actions = [json.loads(line) for _, name in batches for line in (log / name).read().splitlines()[1:]]
        return frozenset(unquote(each["path"].rpartition("/")[2]) for each in actions if each["action"] == "add")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The stream's log {log} is damaged: {error}") from None
