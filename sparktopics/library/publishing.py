"""Writing a new version, and publishing it.

Writers take no lock, so a dead one blocks nobody. Each writes a whole version of its own, a *draft*, and the first to
create that number's record in the log has published it.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import pyarrow as pa

from sparktopics.errors import DamagedVersion, LibraryError, SparkTopicsError
from sparktopics.library import commits, files, layout
from sparktopics.library.commits import Commit
from sparktopics.library.encoding import json_bytes, parquet_bytes
from sparktopics.library.manifest import Manifest, write_manifest
from sparktopics.library.reading import Library
from sparktopics.library.recovery import recover, repair_current
from sparktopics.library.runs import Run
from sparktopics.library.upgrade import FORMAT_VERSION
from sparktopics.storage import atomic
from sparktopics.storage.location import Location
from sparktopics.storage.parquet import for_each_file
from sparktopics.version import VERSION


class Draft:
    """A version that `run` is writing, to follow `parent`. Readers do not see it until it is published.

    Attributes:
        version: Its name, and `folder` its place.
        work: A folder for checkpoints, which is shared with every other run from this parent.
        scratch: A folder for this run alone. Both are removed once the number is published.
    """

    def __init__(self, run: Run, parent: str | None) -> None:
        self.run = run
        self.root = run.root
        self.parent = parent
        self.number = layout.version_number(parent) + 1
        self.version = f"{layout.VERSIONS}/{self.number:06d}-{run.id}"
        self.folder = self.root / self.version
        self.work = self.root / layout.WORK / f"{self.number:06d}"
        self.scratch = self.work / run.id
        self._has_tried_to_commit = False

    def write_table(self, name: str, table: pa.Table) -> None:
        """Write a table that is small enough to be one file."""
        (self.folder / name / layout.part_name()).write(parquet_bytes(table))

    def check_number_is_free(self) -> None:
        """Raise SparkTopicsError if another run has published a version with this one's number."""
        winner = commits.read_commit(self.root, self.number)
        if winner and winner.version != self.version:
            raise SparkTopicsError(
                f"Another run published {winner.version} in the meantime, so this one publishes nothing."
            )

    def stamp(self, manifest: Manifest) -> Manifest:
        """Return `manifest` with this version's name, parent, format and time."""
        return replace(
            manifest,
            format_version=FORMAT_VERSION,
            sparktopics_version=VERSION,
            version=self.version,
            parent=self.parent,
            created=layout.timestamp(),
        )

    def publish(self, manifest: Manifest) -> Library:
        """Write the `manifest`, bring every file to disk, commit, and move CURRENT. Returns the new version.

        Raises:
            SparkTopicsError: The files do not add up to the manifest, another run has taken the number, or the
                version is published but CURRENT could not be moved.
            OSError: The store failed. The version may be published all the same.
        """
        manifest = self.stamp(manifest)
        write_manifest(self.folder, manifest)
        try:
            written = files.list_whole_version(self.folder, manifest)
        except DamagedVersion as error:
            raise SparkTopicsError(f"The new version was not written whole. {error.fault}") from None
        self._sync(written)
        library = Library(self.root, Commit(self.version, written, manifest.id_counters), is_new=True)
        self._commit(library.commit)
        self.run.has_published = True
        try:
            repair_current(self.root)
        except OSError as error:
            raise SparkTopicsError(
                f"{self.version} is published, but {layout.CURRENT} could not be moved to it: {error}. "
                "The next `index` or `prune` moves it."
            ) from None
        return library

    def abandon(self) -> None:
        """Remove what was written, unless it is published or may yet be. Checkpoints stay for the next run."""
        if self._has_tried_to_commit:
            is_undecided = bool(atomic.attempts_on(commits.record_file(self.root, self.number)))
            winner = commits.read_commit(self.root, self.number)
            may_be_published = winner.version == self.version if winner else is_undecided
            if may_be_published:
                return
        self.folder.remove_folder()
        self.scratch.remove_folder()

    def _sync(self, written: files.Files) -> None:
        """Make the files, and the folders that name them, outlast a power cut."""
        folders = {path.rsplit("/", depth)[0] for path in written for depth in range(1, path.count("/") + 1)}
        inside = (self.folder / path for path in (*written, *sorted(folders)))
        for_each_file(lambda location: location.sync(), [*inside, self.folder, self.folder.parent, self.root])

    def _commit(self, commit: Commit) -> None:
        self._has_tried_to_commit = True
        try:
            commits.append(self.root, commit)
        except OSError:  # the call may have failed after it took effect
            if commits.read_commit(self.root, self.number) is None:
                raise
        self.check_number_is_free()


@contextmanager
def drafting(run: Run, parent: str | None) -> Iterator[Draft]:
    """Yield a draft of the version after `parent`, which is removed if the block fails.

    The library is made if it is new. Raises LibraryError if it cannot be written.
    """
    draft, root = Draft(run, parent), run.root
    run.version = draft.version
    try:
        if not layout.is_library(root):
            _make_library(root)
        run.record("running")
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be written: {error}") from None
    try:
        yield draft
    except BaseException as error:
        with suppress(Exception):  # the first failure is the one to report
            draft.abandon()
        if isinstance(error, SparkTopicsError | OSError):
            with suppress(OSError):
                draft.check_number_is_free()  # the winner clears the work folder, which may be why this run failed
        raise
    with suppress(OSError):  # the version is out, so the run must not be reported as failed
        clear_work(root, draft.number)


def clear_work(root: Location, published: int) -> None:
    """Remove the checkpoints of the versions up to the number `published`."""
    for entry in (root / layout.WORK).listing():
        if entry.name.isdigit() and int(entry.name) <= published:
            (root / layout.WORK / entry.name).remove_folder()


def _make_library(root: Location) -> None:
    recover(root)  # something else may have come since the run began
    identity = {"library_id": str(uuid.uuid4()), "created": layout.timestamp()}
    atomic.create(root / layout.IDENTITY, json_bytes(identity))
    root.parent.sync()
