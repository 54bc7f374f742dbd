"""What every writer does first: finish what a dead one began, complete the log, and bring CURRENT up to it."""

from contextlib import suppress

from sparktopics.errors import DamagedVersion, LibraryError
from sparktopics.library import commits, files, layout
from sparktopics.library.commits import Commit
from sparktopics.library.manifest import read_manifest
from sparktopics.library.versions import kept_commits, newest_commit, version_folders
from sparktopics.storage import atomic
from sparktopics.storage.location import Location

#: How often a writer tries to move CURRENT, when the store fails or other writers keep moving it.
_ATTEMPTS = 5


def recover(root: Location) -> Commit | None:
    """Put the library `root` in order, and return the commit that a new version would follow.

    That is None in a folder that is empty, or has no version yet.

    Raises:
        LibraryError: The folder holds something else than a library, or cannot be read or written.
    """
    try:
        if root.is_vacant():
            return None
        if not layout.is_library(root):
            raise LibraryError(f"{root} is neither empty nor a library, so nothing will be written there.")
        newest = newest_commit(root)
        if newest:
            _complete_log(root, newest)
        atomic.finish_creating(commits.record_file(root, newest.number + 1 if newest else 1))
        return repair_current(root)
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be read or written: {error}") from None


def repair_current(root: Location) -> Commit | None:
    """Make CURRENT name the newest version in the log, and return that one's commit. Raises OSError if it cannot.

    After each move it looks again, since another writer may have published, or moved CURRENT, in the meantime.
    """
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            named, newest = layout.read_current(root), newest_commit(root)
            if newest is None or named == newest.version:
                return newest
            _move_current(root, newest)
        except OSError:
            if attempt == _ATTEMPTS:
                raise
    named, newest = layout.read_current(root), newest_commit(root)
    if newest and named != newest.version:
        raise OSError(f"{root / layout.CURRENT} keeps changing")
    return newest


def _complete_log(root: Location, newest: Commit) -> None:
    """Give a record to each version on disk, up to `newest`, that has none."""
    logged = commits.logged_numbers(root)
    if logged.issuperset(number for number in (newest.number, *version_folders(root)) if number <= newest.number):
        return
    for commit in reversed(kept_commits(root, newest)):  # the newest first, so that half a log still ends rightly
        if commit.number not in logged:
            commits.append(root, _with_files_found(root, commit))


def _with_files_found(root: Location, commit: Commit) -> Commit:
    """The commit with its files, unless they are damaged already: a record must not make that their true state."""
    folder = root / commit.version
    with suppress(DamagedVersion):
        manifest, _ = read_manifest(folder)
        commit = commit._replace(id_counters=manifest.id_counters)
        return commit._replace(files=files.list_whole_version(folder, manifest))
    return commit


def _move_current(root: Location, commit: Commit) -> None:
    """Point CURRENT at `commit`, in such a way that a writer that stalls here cannot move it back when it wakes.

    Each writer stages its line before it looks at the log for the last time, and deletes the lines that others have
    staged before it renames its own. A store without rename has no such fence: there the late writer mends it after.
    """
    current = root / layout.CURRENT
    line = f"{commit.version}\n".encode()
    if not current.can_rename:
        current.write(line)
        return
    with atomic.staged(current, line) as own:
        others = [each for each in atomic.attempts_on(current) if each.name != own.name]
        if commits.record_file(root, commit.number + 1).entry() is None:
            for other in others:
                other.remove_file()
            own.rename(current)
            root.sync()
