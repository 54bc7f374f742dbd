"""Where a version keeps its drift: the sums in the manifest, and the new strays in `new_strays/`."""

import pyarrow as pa

from sparktopics.incremental.drift import Drift
from sparktopics.incremental.new_strays import NewStrays
from sparktopics.library.files import read_parts
from sparktopics.library.layout import NEW_STRAYS
from sparktopics.library.manifest import DriftSums
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library


def read_drift(library: Library) -> Drift:
    """Return the drift as of this version. Raises DamagedVersion if `new_strays/` is not as it was published."""
    if NEW_STRAYS not in library.metadata.contents:
        return Drift(library.metadata.drift)
    parts = read_parts(library.root / library.version, NEW_STRAYS, library.checked_files(NEW_STRAYS), None)
    return Drift(library.metadata.drift, NewStrays(pa.concat_tables(parts)))


def write_drift(draft: Draft, drift: Drift) -> DriftSums:
    """Write the new strays into `draft`, and return the sums for its manifest."""
    draft.write_table(NEW_STRAYS, drift.new_strays.table)
    return drift.sums
