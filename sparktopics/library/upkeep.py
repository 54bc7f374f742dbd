"""What people do to a library between runs, with no need of Spark's executors."""

from sparktopics.errors import InputError, LibraryError, SettingsError
from sparktopics.library import layout
from sparktopics.library.curation import Label, add_label
from sparktopics.library.reading import Library

_LONGEST_LABEL = 500


def label(library: Library, node_id: int, text: str) -> None:
    """An empty text takes the label back."""
    if len(text := " ".join(text.split())) > _LONGEST_LABEL:
        raise InputError(f"A label may have {_LONGEST_LABEL} characters, but this one has {len(text):,}.")
    nodes = {node["node_id"]: node for node in library.hierarchy.to_pylist()}
    if node_id not in nodes:
        raise InputError(f"There is no topic or node {node_id} in {library.version}. `sparktopics show` lists them.")
    try:
        add_label(library.root, Label(node_id, text.encode(errors="replace").decode(), nodes[node_id]["top_terms"]))
    except OSError as error:
        raise LibraryError(f"The library {library.root} cannot be written: {error}") from None


def prune(library: Library, keep: int) -> list[str]:
    """Delete all but the last `keep` versions, and drafts that can no longer be published. Returns what it deleted."""
    if keep < 1:
        raise SettingsError(f"--keep cannot be {keep}. It is a whole number from 1, as the current version stays.")
    kept, last = library.versions[-keep:], layout.number_of(library.version)
    try:
        found = (f"{layout.VERSIONS}/{entry.name}" for entry in (library.root / layout.VERSIONS).children())
        doomed = [version for version in found if 0 < layout.number_of(version) <= last and version not in kept]
        for version in doomed:  # the oldest first, and each one's manifest first, so that no part of one is listed
            (library.root / version / layout.MANIFEST).remove_file()
            (library.root / version).remove_folder()
    except OSError as error:
        raise LibraryError(f"The library {library.root} cannot be pruned: {error}") from None
    return doomed
