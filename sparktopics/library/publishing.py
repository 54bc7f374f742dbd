"""Writing a new version, and making it the current one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from sparktopics.errors import LibraryError, SparkTopicsError
from sparktopics.library import layout
from sparktopics.library.reading import Library
from sparktopics.storage.location import Location
from sparktopics.version import VERSION


def published(root: Location) -> Library | None:
    """What a new version would follow. Refuses a folder that holds something else."""
    try:
        if root.is_vacant():
            return None
        if not layout.is_library(root):
            raise LibraryError(f"{root} is neither empty nor a library, so nothing will be written there.")
        return Library(root) if layout.current_version(root) else None
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be read: {error}") from None


class Draft:
    """A version being written. Readers do not see it until it is published."""

    def __init__(self, root: Location, parent: str | None) -> None:
        self.root, self.parent, self.run_id = root, parent, uuid.uuid4().hex[:12]
        self.version = layout.next_version(parent, self.run_id)
        self.folder, self.started = root / self.version, _now()
        self.scratch = root / "work" / self.run_id

    def write_table(self, name: str, table: pa.Table) -> None:
        (self.folder / name / layout.part_name()).write(layout.parquet_bytes(table))

    def publish(self, facts: dict[str, Any]) -> Library:
        header = {
            "format_version": layout.FORMAT_VERSION,
            "sparktopics_version": VERSION,
            "version": self.version,
            "parent": self.parent,
            "created": _now(),
        }
        (self.folder / layout.MANIFEST).write(layout.json_bytes(header | facts))
        if (current := layout.current_version(self.root)) != self.parent:
            raise SparkTopicsError(f"Another run published {current} in the meantime, so this one publishes nothing.")
        (self.root / layout.CURRENT).replace(f"{self.version}\n".encode())
        return Library(self.root, self.version)

    def record(self, outcome: str, message: str | None = None) -> None:
        """In cluster mode a scheduler may never see the exit code."""
        record = {"version": self.version, "started": self.started, "outcome": outcome, "message": message}
        (self.root / "runs" / f"{self.started.replace(':', '')}-{self.run_id}.json").write(layout.json_bytes(record))


@contextmanager
def drafting(root: Location, parent: Library | None) -> Iterator[Draft]:
    """Make the library if it is new. A draft that fails is removed."""
    draft = Draft(root, parent.version if parent else None)
    try:
        if not layout.is_library(root):
            published(root)  # something else may have come since the run began
            (root / layout.IDENTITY).write(layout.json_bytes({"library_id": str(uuid.uuid4()), "created": _now()}))
        draft.record("running")
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be written: {error}") from None
    try:
        yield draft
    except BaseException as error:
        with suppress(Exception):  # the first failure is the one to report
            if layout.current_version(root) != draft.version:
                draft.record("failed", str(error) or type(error).__name__)
                draft.folder.remove_folder()
        raise
    finally:
        with suppress(Exception):  # most runs make none
            draft.scratch.remove_folder()
    with suppress(OSError):  # the version is out, so the run must not be reported as failed
        draft.record("published")


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
