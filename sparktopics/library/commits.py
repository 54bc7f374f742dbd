"""The commit log: a permanent, numbered record of each published version.

A version is published at the moment when its record is created, and a record is created only if it is absent.
"""

import json
import re
from dataclasses import asdict
from typing import NamedTuple

from sparktopics.errors import LibraryError
from sparktopics.library import layout
from sparktopics.library.encoding import json_bytes
from sparktopics.library.files import File, Files
from sparktopics.library.manifest import IdCounters
from sparktopics.storage import atomic
from sparktopics.storage.location import Location

_RECORD_NAME = re.compile(r"(\d{6,})\.json")


class Commit(NamedTuple):
    """One record of the log."""

    version: str
    #: None if the files were not recorded when they were whole. They are then checked against the manifest.
    files: Files | None = None
    #: A copy of the manifest's, since they must outlast the loss of the version.
    id_counters: IdCounters | None = None

    @property
    def number(self) -> int:
        """The version's number, from 1."""
        return layout.version_number(self.version)


def record_file(root: Location, number: int) -> Location:
    """Return where the library `root` keeps the record of this number."""
    return root / layout.LOG / f"{number:06d}.json"


def logged_numbers(root: Location) -> set[int]:
    """Return the numbers of the records in the library's log."""
    matches = (_RECORD_NAME.fullmatch(entry.name) for entry in (root / layout.LOG).listing())
    return {int(match[1]) for match in matches if match}


def read_commit(root: Location, number: int) -> Commit | None:
    """Return the record of this number; None if the log has none. Raises LibraryError if it is damaged."""
    record = record_file(root, number)
    try:
        stored = json.loads(record.read())
        if layout.version_number(stored["version"]) != number:
            raise ValueError(f"it should name version {number}")
        files = stored["files"] and {each["path"]: File(each["bytes"], each["rows"]) for each in stored["files"]}
        counters = stored["id_counters"]
        return Commit(stored["version"], files, IdCounters(counters["node"], counters["cluster"]) if counters else None)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise LibraryError(
            f"The record {record} is damaged: {error}. Restore it, or delete it to have it made from its version."
        ) from None


def append(root: Location, commit: Commit) -> bool:
    """Create the record of `commit` unless its number is taken. Returns whether that record is now this commit's."""
    files = None
    if commit.files is not None:
        files = [{"path": path, "bytes": file.size, "rows": file.rows} for path, file in commit.files.items()]
    counters = asdict(commit.id_counters) if commit.id_counters else None
    record = {"version": commit.version, "id_counters": counters, "files": files}
    return atomic.create(record_file(root, commit.number), json_bytes(record))
