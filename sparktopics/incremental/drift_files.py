"""A version's record of how far the corpus has moved since training: sums in the manifest, and `new_strays/`."""

from dataclasses import fields
from typing import Any

import pyarrow as pa

from sparktopics.incremental.drift import Drift
from sparktopics.incremental.new_strays import NewStrays
from sparktopics.library import files, layout
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library

_SUMS = {
    each.name: each.name.replace("new_documents", "arrivals") for each in fields(Drift) if each.name != "new_strays"
}


def read_drift(library: Library) -> Drift:
    """Format 1 kept no measures to compare with, so there only the share of changed documents counts."""
    if not (stored := library.manifest.get("drift")):
        return Drift(library.manifest["counts"]["documents"], fit=0, unknown_share=1)
    strays = NewStrays.none()
    if layout.NEW_STRAYS in layout.content_of(library.manifest):
        folder, checked = library.root / library.version, library.checked_files(layout.NEW_STRAYS)
        strays = NewStrays(pa.concat_tables(files.read_parts(folder, layout.NEW_STRAYS, checked, None)))
    return Drift(**{name: stored[key] for name, key in _SUMS.items()}, new_strays=strays)


def write_drift(draft: Draft, drift: Drift) -> dict[str, Any]:
    """Returns the manifest's `drift`."""
    draft.write_table(layout.NEW_STRAYS, drift.new_strays.table)
    return {key: getattr(drift, name) for name, key in _SUMS.items()}
