"""The quality gate: signs that a run would publish a collapse. Each function returns its objections."""

from typing import Any

import numpy as np

from sparktopics.corpus.difference import Difference
from sparktopics.corpus.files import Export
from sparktopics.errors import HeldBack
from sparktopics.evaluation.drift import Arrivals, is_far_worse
from sparktopics.progress import Progress
from sparktopics.settings import GateSettings

#: The share of all documents that may turn from sense to nonsense in one night.
_SPOILT_SHARE = 0.1


def enforce(objections: list[str], force: bool, progress: Progress) -> None:
    if objections and not force:
        raise HeldBack(f"Held back: {'; '.join(objections)}. Nothing was published; --force publishes all the same.")
    for objection in objections:
        progress.warn(f"Forced past the quality gate: {objection}.")


def of_export(export: Export, manifest: dict[str, Any]) -> list[str]:
    if export.unfinished:
        return [f"the export is still being written, as {export.unfinished[0]} shows"]
    if export.files and manifest.get("input_marked_done") and not export.is_marked_done:
        return ["the export may still be being written: the last one had a _SUCCESS file, and this one has none"]
    return []


def of_later_export(export: Export, later: Export) -> list[str]:
    is_same = export.listing == later.listing and not later.unfinished
    return (
        [] if is_same or export.unfinished else ["the export is still being written: its files changed during the run"]
    )


def of_difference(difference: Difference, arrivals: Arrivals | None, limits: GateSettings) -> list[str]:
    former, found = difference.documents - difference.added + difference.deleted, []
    most = max(limits.share * former, limits.documents)
    if difference.deleted > most:
        found.append(f"{difference.deleted:,} of {former:,} documents would be deleted")
    if arrivals:
        rows = {name: np.array(arrivals.rows[name].to_pylist()) for name in ("status", "stray_reason", "state")}
        was_empty, was_stray = (np.array(arrivals.rows[name]) for name in ("was_empty", "was_stray"))
        if (emptied := round(arrivals.weight * ((rows["status"] == "empty").sum() - was_empty.sum()))) > most:
            found.append(f"{emptied:,} more documents would be empty")
        # Added documents may be strange because their theme is new, but not because they are garbled.
        is_strange = np.array(arrivals.rows["is_stray"].fill_null(False)) | (rows["status"] == "unknown_terms")
        is_spoilt = np.where(rows["state"] == "added", rows["stray_reason"] == "garbled", is_strange & ~was_stray)
        if (spoilt := round(arrivals.weight * is_spoilt.sum())) > max(_SPOILT_SHARE * former, most):
            found.append(f"the fit is far worse: {spoilt:,} documents have become strays, or came garbled")
    return found


def of_fit(fit: float, former: float) -> list[str]:
    return [f"the new model's fit is far worse: {fit:.2f} against {former:.2f}"] if is_far_worse(fit, former) else []
