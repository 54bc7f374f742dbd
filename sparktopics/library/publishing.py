"""Writing a new version, and making it the current one.

Writers take no lock, so a dead one blocks nobody. Each writes a whole version of its own, and the first to claim that
version's number publishes it.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa

from sparktopics.errors import LibraryError, SparkTopicsError, without_secrets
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
        current = layout.current_version(root)
        if claimed := _claimed(root, layout.number_of(current) + 1):  # its writer died in the act, or is at it now
            _advance(root, current, claimed)
        return Library(root) if layout.current_version(root) else None
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be read: {error}") from None


def _work(root: Location, number: int) -> Location:
    return root / layout.WORK / f"{number:06d}"


def _claimed(root: Location, number: int) -> str | None:
    """The whole version that holds the claim to this number."""
    claim = _work(root, number) / "claim"
    with suppress(OSError):
        # On an object store, two writers that died before either could step back leave two.
        versions = [f"{layout.VERSIONS}/{each.name}" for each in claim.children()] if claim.entry() else []
        for version in versions:
            if (root / version / layout.MANIFEST).entry():
                return version
        if versions:
            claim.remove_folder()
    return None


def _advance(root: Location, parent: str | None, version: str) -> None:
    if layout.current_version(root) == parent:
        (root / layout.CURRENT).replace(f"{version}\n".encode())


class Run:
    """In cluster mode a scheduler may never see the exit code, so a run leaves its outcome in the library."""

    def __init__(self, root: Location) -> None:
        self.root, self.id, self.started = root, uuid.uuid4().hex[:12], layout.now()

    def record(self, outcome: str, version: str | None, message: str | None = None) -> None:
        record = {"version": version, "started": self.started, "outcome": outcome}
        record["message"] = message and without_secrets(message)
        (self.root / "runs" / f"{self.started.replace(':', '')}-{self.id}.json").replace(layout.json_bytes(record))


class Draft:
    """A version being written. Readers do not see it until it is published."""

    def __init__(self, root: Location, parent: str | None) -> None:
        self.root, self.parent, self.run, self.number = root, parent, Run(root), layout.number_of(parent) + 1
        self.version = f"{layout.VERSIONS}/{self.number:06d}-{self.run.id}"
        self.folder = root / self.version
        self.work = _work(root, self.number)  # shared with every other run from this parent
        self.has_claimed = False  # from then on another run may publish it, so it must stay whole

    def write_table(self, name: str, table: pa.Table) -> None:
        (self.folder / name / layout.part_name()).write(layout.parquet_bytes(table))

    def check_parent(self) -> None:
        winner = _claimed(self.root, self.number) or layout.current_version(self.root)
        if winner not in (self.parent, self.version):
            raise SparkTopicsError(f"Another run published {winner} in the meantime, so this one publishes nothing.")

    def manifest(self, facts: dict[str, Any]) -> dict[str, Any]:
        header = {
            "format_version": layout.FORMAT_VERSION,
            "sparktopics_version": VERSION,
            "version": self.version,
            "parent": self.parent,
            "created": layout.now(),
        }
        return header | facts | header

    def publish(self, facts: dict[str, Any]) -> Library:
        (self.folder / layout.MANIFEST).write(layout.json_bytes(self.manifest(facts)))
        self.check_parent()
        (self.work / self.run.id / self.version.partition("/")[2]).write(b"")
        self.has_claimed = True
        if (self.work / self.run.id).move_unless_taken(self.work / "claim"):
            _advance(self.root, self.parent, self.version)
        if not self.is_published():
            self.check_parent()
            raise SparkTopicsError("Another run is publishing, so this one publishes nothing.")
        return Library(self.root, self.version, is_new=True)

    def is_published(self) -> bool:
        current = layout.current_version(self.root)
        return current != self.parent and (current == self.version or self.version in Library(self.root).versions)


@contextmanager
def drafting(root: Location, parent: Library | None) -> Iterator[Draft]:
    """Make the library if it is new. A draft that fails is removed, but its checkpoints stay for the next run."""
    draft = Draft(root, parent.version if parent else None)
    try:
        if not layout.is_library(root):
            published(root)  # something else may have come since the run began
            identity = {"library_id": str(uuid.uuid4()), "created": layout.now()}
            (root / layout.IDENTITY).write(layout.json_bytes(identity))
        draft.run.record("running", draft.version)
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be written: {error}") from None
    try:
        try:
            yield draft
        except (SparkTopicsError, OSError):
            with suppress(OSError):
                draft.check_parent()  # the winner clears the work folder, which may be why this run failed
            raise
    except BaseException as error:
        with suppress(Exception):  # the first failure is the one to report
            is_claimed = layout.current_version(root) == draft.parent and _claimed(root, draft.number) == draft.version
            if not (is_claimed or draft.is_published()):
                draft.run.record(getattr(error, "outcome", "failed"), draft.version, str(error) or type(error).__name__)
                if not draft.has_claimed:
                    draft.folder.remove_folder()
        raise
    with suppress(OSError):  # the version is out, so the run must not be reported as failed
        draft.run.record("published", draft.version)
        for name, _, _ in (root / layout.WORK).children():
            if name.isdigit() and int(name) <= draft.number:
                (root / layout.WORK / name).remove_folder()
