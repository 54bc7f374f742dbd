"""The quality gate: signs that a run would publish a collapse. Each function returns its objections."""

from typing import Any

import numpy as np

from sparktopics.config.settings import GateSettings, Settings
from sparktopics.corpus.export import Export
from sparktopics.errors import HeldBack
from sparktopics.incremental.collapse import count_replaced_texts, repeated_share
from sparktopics.incremental.diff import Diff
from sparktopics.incremental.drift import Drift, NewDocuments, is_far_worse
from sparktopics.incremental.plan import Plan
from sparktopics.progress import Progress
from sparktopics.stages.model import Model
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import tokens_from_lists

#: The share of all documents that may turn from sense to nonsense in one night.
_SPOILT_SHARE = 0.1
_FILLER = "a page or passage that others have too"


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


def of_diff(diff: Diff, limits: GateSettings) -> list[str]:
    former, texts, found = diff.former_documents, diff.texts, []
    if diff.deleted > _allowance(former, limits):
        found.append(f"{diff.deleted:,} of {former:,} documents would be deleted")
    if texts.merged > _allowance(texts.former, limits, _SPOILT_SHARE):
        found.append(f"{texts.merged:,} of {texts.former:,} texts have become copies of others")
    return found


def of_new_documents(
    diff: Diff, new_documents: NewDocuments, model: Model, plan: Plan, limits: GateSettings
) -> list[str]:
    """Judged by the published model, so that no setting of tonight's can hide them."""
    former, found = diff.former_documents, []
    rows = {name: np.array(new_documents.rows[name].to_pylist()) for name in ("status", "stray_reason", "state")}
    was_empty, was_stray = (np.array(new_documents.rows[name]) for name in ("was_empty", "was_stray"))
    emptied = round(new_documents.weight * ((rows["status"] == "empty").sum() - was_empty.sum()))
    if emptied > _allowance(former, limits):
        found.append(f"{emptied:,} more documents would be empty")
    # Added documents may be strange because their theme is new, but not because they are garbled.
    is_strange = np.array(new_documents.rows["is_stray"].fill_null(False)) | (rows["status"] == "unknown_terms")
    is_spoilt = np.where(rows["state"] == "added", rows["stray_reason"] == "garbled", is_strange & ~was_stray)
    most = _allowance(former, limits, _SPOILT_SHARE)
    if (spoilt := round(new_documents.weight * is_spoilt.sum())) > most:
        found.append(f"the fit is far worse: {spoilt:,} documents have become strays, or came garbled")
    if diff.changed > most:
        hollow = count_replaced_texts(new_documents, model.vocabulary, may_shrink="text_column" in plan.changed)
        found += [f"{hollow:,} documents have lost most of their text, or had it replaced by {_FILLER}"] * (
            hollow > most
        )
    return found


def of_other_content(diff: Diff, settings: Settings) -> list[str]:
    """For a night that goes from text to tokens or back, which the published model cannot read."""
    if diff.changed <= settings.gate.documents:
        return []
    content = diff.sample()[0]["content"].combine_chunks()
    tokens = tokens_from_lists(content) if settings.tokens_column else Analyser(()).analyse(content)
    return [f"{share:.0%} of the documents are {_FILLER}"] if (share := repeated_share(tokens)) > 0.5 else []


def of_fit(fit: float, drift: Drift, plan: Plan) -> list[str]:
    """Fewer topics, say, may be why the fit fell; but not if the former model fits the new documents as badly."""
    blames_input = drift.new_documents > _SPOILT_SHARE * drift.trained_on and drift.fits_badly
    is_asked_for = plan.changes_model and not blames_input and "tokens_column" not in plan.changed
    if is_asked_for or not is_far_worse(fit, drift.fit):
        return []
    return [f"the new model's fit is far worse: {fit:.2f} against {drift.fit:.2f}"]


def _allowance(documents: int, limits: GateSettings, share: float = 0) -> float:
    return max(max(share, limits.share) * documents, limits.documents)
