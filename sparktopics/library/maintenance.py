"""What people do to a library between runs, with no need of Spark's executors."""

from sparktopics.errors import DamagedVersion, InputError, LibraryError, SettingsError
from sparktopics.library import layout
from sparktopics.library.commits import Commit, read_commit
from sparktopics.library.curation import Label, add_label
from sparktopics.library.publishing import clear_work
from sparktopics.library.reading import Library, current_commit
from sparktopics.library.recovery import recover
from sparktopics.library.runs import may_be_running
from sparktopics.library.versions import kept_commits, version_folders
from sparktopics.storage.location import Location

_LONGEST_LABEL = 500


def label(root: Location, node_id: int, text: str) -> None:
    """An empty text takes the label back."""
    if len(text := " ".join(text.split())) > _LONGEST_LABEL:
        raise InputError(f"A label may have {_LONGEST_LABEL} characters, but this one has {len(text):,}.")
    library = Library(root, recover(root))
    nodes = {node["node_id"]: node for node in library.hierarchy.to_pylist()}
    if node_id not in nodes:
        raise InputError(f"There is no topic or node {node_id} in {library.version}. `sparktopics show` lists them.")
    try:
        add_label(root, Label(node_id, text.encode(errors="replace").decode(), nodes[node_id]["top_terms"]))
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be written: {error}") from None


def prune(root: Location, keep: int) -> list[str]:
    """Delete what is older than the last `keep` whole versions, and dead runs' drafts. Returns what it deleted."""
    if keep < 1:
        raise SettingsError(f"--keep cannot be {keep}. It is a whole number from 1, as the current version stays.")
    newest = recover(root) or current_commit(root)  # which says why there is none
    try:
        Library(root, newest).check_whole()  # or the versions that could mend it would go
        doomed = _doomed(root, newest.number, _oldest_to_keep(root, newest, keep))
        for version in doomed:  # the oldest first, and each one's manifest first, so that no part of one is listed
            (root / version / layout.MANIFEST).remove_file()
            (root / version).remove_folder()
        clear_work(root, newest.number)
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be pruned: {error}") from None
    return doomed


def _oldest_to_keep(root: Location, newest: Commit, keep: int) -> int:
    for commit in reversed(kept_commits(root, newest)):
        try:
            Library(root, commit).check_whole()
        except DamagedVersion:
            continue
        keep, oldest = keep - 1, commit.number
        if not keep:
            return oldest
    return 0


def _doomed(root: Location, newest: int, oldest: int) -> list[str]:
    """A draft whose number is still free may yet be published, so only those up to `newest` are looked at."""
    doomed = []
    for number, folders in sorted(version_folders(root).items()):
        commit = read_commit(root, number) if number <= newest else None
        for version in folders:
            if commit and commit.version == version:
                is_doomed = number < oldest
            else:
                is_doomed = bool(commit or number < oldest) and not may_be_running(root, version)
            doomed += [version] * is_doomed
    return doomed
