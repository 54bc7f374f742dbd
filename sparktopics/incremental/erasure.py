"""Taking out of a model all that was particular to the texts that have left the corpus.

That is their places in the reference set, and the *orphan* terms: those with no witness left.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.incremental.diff import NewDocuments
from sparktopics.kernels.csr import Integers
from sparktopics.library.model_files import StoredModel
from sparktopics.stages.model import Model
from sparktopics.topics.label_filter import LabelFilter
from sparktopics.topics.model import smoothing_for


def without_references(model: Model, gone: Integers, new: NewDocuments | None) -> Model:
    """Return `model` less the reference documents whose text keys are `gone`; the same object if there are none.

    One that was only edited is replaced by its near copy among the `new` documents.
    """
    reference = model.reference
    if reference is None or not np.isin(reference.text_keys, gone).any():
        return model
    if new:
        reference = reference.with_edits(gone, model.infer(new.tokens), new.text_keys)
    return replace(model, reference=reference.without(gone))


def without_orphans(stored: StoredModel, tables: dict[str, pa.Table]) -> tuple[StoredModel, dict[str, pa.Table]]:
    """Return the model less its orphan terms, and its small `tables` with none of those in labels or top terms."""
    if stored.witnesses.counts.all():
        return stored, tables
    kept = np.flatnonzero(stored.witnesses.counts)
    model = keep_terms(stored.model, kept)
    origins = stored.origins.reindexed(stored.model.vocabulary, model.vocabulary)
    allowed = LabelFilter.for_vocabulary(model.vocabulary)
    filtered = {name: allowed.table(table) for name, table in tables.items() if "top_terms" in table.column_names}
    return StoredModel(model, stored.witnesses.take(kept), origins), tables | filtered


def keep_terms(model: Model, kept: NDArray[np.intp]) -> Model:
    """Return `model` with only the terms at the indices `kept`, which ascend."""
    vocabulary = model.vocabulary.take(kept)
    smoothing = smoothing_for(vocabulary.token_counts)
    topics = replace(model.topics, counts=model.topics.counts.take(kept), smoothing=smoothing)
    return replace(
        model,
        vocabulary=vocabulary,
        topics=topics,
        centroids=replace(model.centroids, sums=model.centroids.sums.take(kept)),
        reference=model.reference.keep_terms(kept) if model.reference else None,
        stages=tuple(stage.keep_terms(kept, topics) for stage in model.stages),
    )
