"""The commands that change a library between runs without Spark's executors: `label` and `prune`."""

from sparktopics.errors import DamagedVersion, InputError, LibraryError, SettingsError
from sparktopics.library import layout
from sparktopics.library.commits import Commit, read_commit
from sparktopics.library.curation import Label, add_label
from sparktopics.library.publishing import clear_work
from sparktopics.library.reading import Library
from sparktopics.library.recovery import recover
from sparktopics.library.runs import may_be_running
from sparktopics.library.versions import current_commit, kept_commits, version_folders
from sparktopics.storage.location import Location

_MAX_LABEL_CHARACTERS = 500


def label(root: Location, node_id: int, text: str) -> None:
    """Give a topic or node of the library `root` the label `text`. An empty text takes the label back.

    Raises:
        InputError: The text is too long, or the current version has no such id.
        LibraryError: `root` is not a library, or cannot be written.
    """
    text = " ".join(text.split())
    if len(text) > _MAX_LABEL_CHARACTERS:
        raise InputError(f"A label may have {_MAX_LABEL_CHARACTERS} characters, but this one has {len(text):,}.")
    library = Library(root, recover(root))
    nodes = {node["node_id"]: node for node in library.hierarchy.to_pylist()}
    if node_id not in nodes:
        raise InputError(f"There is no topic or node {node_id} in {library.version}. `sparktopics show` lists them.")
    try:
        add_label(root, Label(node_id, text.encode(errors="replace").decode(), nodes[node_id]["top_terms"]))
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be written: {error}") from None


def prune(root: Location, keep: int) -> list[str]:
    """Delete what is older than the last `keep` whole versions, and dead runs' drafts. Returns what it deleted.

    Raises:
        SettingsError: `keep` is below 1.
        LibraryError: `root` is not a library or cannot be written, or its current version is damaged.
    """
    if keep < 1:
        raise SettingsError(f"--keep cannot be {keep}. It is a whole number from 1, as the current version stays.")
    newest = recover(root) or current_commit(root)  # which says why there is none
    try:
        Library(root, newest).check_whole()  # or the versions that could mend it would go
        obsolete = _obsolete_folders(root, newest.number, _oldest_to_keep(root, newest, keep))
        for version in obsolete:  # the oldest first, and each one's manifest first, so that no part of one is listed
            (root / version / layout.MANIFEST).remove_file()
            (root / version).remove_folder()
        clear_work(root, newest.number)
    except OSError as error:
        raise LibraryError(f"The library {root} cannot be pruned: {error}") from None
    return obsolete


def _oldest_to_keep(root: Location, newest: Commit, keep: int) -> int:
    """The number of the `keep`-th whole version from the end, where `newest` is whole; 0 if there are fewer."""
    whole = [newest]
    for commit in reversed(kept_commits(root, newest)[:-1]):
        if len(whole) < keep and _is_whole(root, commit):
            whole.append(commit)
    return whole[-1].number if len(whole) == keep else 0


def _is_whole(root: Location, commit: Commit) -> bool:
    try:
        Library(root, commit).check_whole()
    except DamagedVersion:
        return False
    return True


def _obsolete_folders(root: Location, newest: int, oldest: int) -> list[str]:
    """The versions before the number `oldest`, and the drafts that can never be published and are not being written."""
    obsolete = []
    for number, folders in sorted(version_folders(root).items()):
        commit = read_commit(root, number) if number <= newest else None  # a later draft may yet be published
        for version in folders:
            if commit and commit.version == version:
                is_obsolete = number < oldest
            else:
                is_obsolete = (commit is not None or number < oldest) and not may_be_running(root, version)
            if is_obsolete:
                obsolete.append(version)
    return obsolete
