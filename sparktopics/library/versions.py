"""Which versions are published: by the commit log, and where that is silent, by what else the library holds.

The log can be silent because its records are lost, like any file, or because the versions are older than it.
"""

from collections import defaultdict
from contextlib import suppress

from sparktopics.errors import DamagedVersion, LibraryError
from sparktopics.library import layout
from sparktopics.library.commits import Commit, logged_numbers, read_commit
from sparktopics.library.manifest import read_manifest
from sparktopics.library.runs import has_published
from sparktopics.library.upgrade import predates_log
from sparktopics.storage.location import Location


def current_commit(root: Location) -> Commit:
    """Return the commit of the library's current version. Raises LibraryError, which says why, if there is none."""
    if not layout.is_library(root):
        problem = "does not exist" if root.entry() is None else f"is not a library: it has no {layout.IDENTITY}"
        raise LibraryError(f"{root} {problem}.")
    commit = newest_commit(root)
    if commit is None:
        raise LibraryError(f"The library {root} has no published version yet.")
    return commit


def newest_commit(root: Location) -> Commit | None:
    """Return the commit of the current version; None before the first. Raises LibraryError if nothing tells which."""
    hint = layout.read_current(root)  # before the log, since a writer moves it after the log
    last = max(logged_numbers(root), default=0)
    if hint and layout.version_number(hint) > last and (not last or _has_manifest(root, hint)):
        return Commit(hint)
    if last:
        return read_commit(root, last)
    found = _newest_folder(root)
    return newest_commit(root) if logged_numbers(root) else found  # a log may have begun in the meantime


def kept_commits(root: Location, newest: Commit, first: int = 1) -> list[Commit]:
    """Return the commits from the number `first` up to `newest` whose versions are still on disk, oldest first.

    A version that is missing hides no other.
    """
    kept = [newest]
    for number, folders in sorted(version_folders(root).items(), reverse=True):
        if first <= number < newest.number:
            commit = read_commit(root, number) or _unlogged_commit(root, number, folders, later=kept[0])
            if commit and _has_manifest(root, commit.version):
                kept.insert(0, commit)
    return kept


def kept_commit(root: Location, newest: Commit, name: str | int) -> Commit:
    """Return the commit of a version up to `newest`, by its number or name. Raises LibraryError if it is not kept."""
    kept = kept_commits(root, newest)
    for commit in kept:
        if layout.names_version(name, commit.version):
            return commit
    numbers = [commit.number for commit in kept]
    has_gaps = len(numbers) <= numbers[-1] - numbers[0]
    listed = ", ".join(map(str, numbers)) if has_gaps else f"{numbers[0]} to {numbers[-1]}"
    raise LibraryError(f"There is no version {name} in {root}. Those that are kept are {listed}.")


def version_folders(root: Location) -> dict[int, list[str]]:
    """Return the names of all versions and drafts on disk, by their number."""
    found = defaultdict(list)
    for entry in (root / layout.VERSIONS).listing():
        version = f"{layout.VERSIONS}/{entry.name}"
        if number := layout.version_number(version):
            found[number].append(version)
    return found


def _newest_folder(root: Location) -> Commit | None:
    """The current version of a library that has neither a log nor CURRENT."""
    for number, folders in sorted(version_folders(root).items(), reverse=True):
        likely = _likely_published(root, folders)
        if len(likely) > 1:
            raise LibraryError(
                f"{root / layout.CURRENT} is missing or damaged, and nothing shows which of {' and '.join(likely)} was "
                "published. Write that one's path into it."
            )
        if likely and (number > 1 or not _awaits_first_commit(root, likely[0])):
            return Commit(likely[0])
    if max(version_folders(root), default=0) > 1 and not logged_numbers(root):
        raise LibraryError(f"{root} has had versions, but has lost its log, its {layout.CURRENT} and their manifests.")
    return None


def _awaits_first_commit(root: Location, version: str) -> bool:
    """Whether a whole first version is only a draft, whose run has not created its record."""
    with suppress(DamagedVersion):
        if predates_log(read_manifest(root / version)[0].format_version):
            return False
    return not has_published(root, version)


def _unlogged_commit(root: Location, number: int, folders: list[str], later: Commit) -> Commit | None:
    """Which of the `folders` of one number was published, as the `later` version's parent or the runs' records tell."""
    if len(folders) > 1 and later.number == number + 1:
        with suppress(DamagedVersion):
            if parent := read_manifest(root / later.version)[0].parent:
                return Commit(parent)
    likely = _likely_published(root, folders)
    return Commit(likely[0]) if len(likely) == 1 else None


def _likely_published(root: Location, folders: list[str]) -> list[str]:
    """A manifest is written last, so a folder that has one is whole; of several, the runs' records may tell."""
    whole = [version for version in folders if _has_manifest(root, version)]
    if len(whole) <= 1:
        return whole
    return [version for version in whole if has_published(root, version)] or whole


def _has_manifest(root: Location, version: str) -> bool:
    return (root / version / layout.MANIFEST).entry() is not None
