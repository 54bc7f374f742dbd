"""The quality gate: signs that a run would publish a collapse, such as half an export or a page of errors.

Each `check_` function returns its *objections*, as phrases for the user, and `enforce` acts on them.
"""

from dataclasses import dataclass

import numpy as np

from sparktopics.config.settings import GateSettings, Settings
from sparktopics.corpus.export import Export
from sparktopics.errors import HeldBack
from sparktopics.incremental.collapse import count_replaced_texts, filler_share
from sparktopics.incremental.diff import Diff, NewDocuments
from sparktopics.incremental.drift import Drift, is_far_worse
from sparktopics.incremental.plan import Plan
from sparktopics.progress import Progress
from sparktopics.stages.model import Model
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import tokens_from_lists


@dataclass(frozen=True)
class GateConstants:
    """The bars that are not settings. Lower ones catch smaller damage, and hold back more harmless nights."""

    #: The share of all documents that may turn into strays, filler or copies in one night.
    max_spoilt_share: float = 0.1
    #: The share that may be filler on a night that goes from text to tokens or back, where nothing can be compared.
    max_filler_share: float = 0.5


GATE = GateConstants()

_FILLER = "a page or passage that others have too"


def enforce(objections: list[str], force: bool, progress: Progress) -> None:
    """Raise HeldBack if there are `objections`; or, with `force`, only warn of them."""
    if objections and not force:
        raise HeldBack(f"Held back: {'; '.join(objections)}. Nothing was published; --force publishes all the same.")
    for objection in objections:
        progress.warn(f"Forced past the quality gate: {objection}.")


def check_export(export: Export, was_marked_done: bool) -> list[str]:
    """Object to an export that is not finished. `was_marked_done` says whether the last one had a _SUCCESS file."""
    if export.unfinished:
        return [f"the export is still being written, as {export.unfinished[0]} shows"]
    if export.files and was_marked_done and not export.is_marked_done:
        return ["the export may still be being written: the last one had a _SUCCESS file, and this one has none"]
    return []


def check_export_unchanged(export: Export, later: Export) -> list[str]:
    """Object if the same input, listed again `later` in the run, shows that a writer was at work."""
    was_forced_already = bool(export.unfinished)
    if was_forced_already or (export.listing == later.listing and not later.unfinished):
        return []
    return ["the export is still being written: its files changed during the run"]


def check_diff(diff: Diff, limits: GateSettings) -> list[str]:
    """Object if too many documents would be deleted, or have become copies of others."""
    objections = []
    if diff.deleted > _allowance(diff.published_count, limits):
        objections.append(f"{diff.deleted:,} of {diff.published_count:,} documents would be deleted")
    texts = diff.texts
    if texts.merged > _allowance(texts.previous, limits, GATE.max_spoilt_share):
        objections.append(f"{texts.merged:,} of {texts.previous:,} texts have become copies of others")
    return objections


def check_new_documents(diff: Diff, new: NewDocuments, model: Model, plan: Plan, limits: GateSettings) -> list[str]:
    """Object if too many of the `new` documents are empty, strays, garbled or filler.

    They are judged by the published `model`, so that no setting of tonight's can hide them.
    """
    objections = []
    status, reason, state = (np.array(new.rows[name].to_pylist()) for name in ("status", "stray_reason", "state"))
    emptied = round(new.weight * ((status == "empty").sum() - np.array(new.rows["was_empty"]).sum()))
    if emptied > _allowance(diff.published_count, limits):
        objections.append(f"{emptied:,} more documents would be empty")

    # Added documents may be strays because their theme is new, but not because they are garbled.
    is_stray = np.array(new.rows["is_stray"].fill_null(False)) | (status == "unknown_terms")
    is_spoilt = np.where(state == "added", reason == "garbled", is_stray & ~np.array(new.rows["was_stray"]))
    spoilt = round(new.weight * is_spoilt.sum())
    allowed = _allowance(diff.published_count, limits, GATE.max_spoilt_share)
    if spoilt > allowed:
        objections.append(f"the fit is far worse: {spoilt:,} documents have become strays, or came garbled")

    if diff.changed > allowed:
        replaced = count_replaced_texts(new, model.vocabulary, may_shrink="text_column" in plan.changed)
        if replaced > allowed:
            objections.append(f"{replaced:,} documents have lost most of their text, or had it replaced by {_FILLER}")
    return objections


def check_other_content(diff: Diff, settings: Settings) -> list[str]:
    """Object to filler on a night that goes from text to tokens or back, which the published model cannot read."""
    if diff.changed <= settings.gate.documents:
        return []
    content = diff.sample()[0]["content"].combine_chunks()
    share = filler_share(tokens_from_lists(content) if settings.tokens_column else Analyser(()).analyse(content))
    return [f"{share:.0%} of the documents are {_FILLER}"] if share > GATE.max_filler_share else []


def check_fit(fit: float, drift: Drift, plan: Plan) -> list[str]:
    """Object if a newly trained model's `fit` is far worse than the previous model's.

    A changed setting, such as fewer topics, excuses that; unless the previous model fits the new documents as badly.
    """
    is_input_to_blame = drift.sums.arrivals > GATE.max_spoilt_share * drift.sums.trained_on and drift.fits_badly
    is_excused = plan.changes_model and not is_input_to_blame and "tokens_column" not in plan.changed
    if is_excused or not is_far_worse(fit, drift.sums.fit):
        return []
    return [f"the new model's fit is far worse: {fit:.2f} against {drift.sums.fit:.2f}"]


def _allowance(documents: int, limits: GateSettings, min_share: float = 0) -> float:
    """How many of so many `documents` may be affected."""
    return max(max(min_share, limits.share) * documents, limits.documents)
