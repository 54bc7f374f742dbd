"""The `topics` table, which joins what the topic model and the stages know of each topic."""

import numpy as np
import pyarrow as pa

from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.model import Model
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.zones.stage import ZonesStage
from sparktopics.text.languages import LANGUAGES
from sparktopics.topics.matrices import group_sums
from sparktopics.topics.metrics import coherence


def topics_table(model: Model, sample: FittingSample) -> pa.Table:
    """Return a row for each topic of a `model` that was just fitted to `sample`."""
    topics, documents = model.topics, sample.inferred.documents
    descriptions = [model.stage(HierarchyStage).descriptions[topic] for topic in range(len(topics))]
    scores = coherence([each.term_indices for each in descriptions], documents.bags, len(model.vocabulary))

    known = np.flatnonzero(documents.language >= 0)
    languages = documents.language[known].astype(np.int64)
    by_language = group_sums(sample.mixtures[known], languages, len(LANGUAGES)).toarray()
    return pa.table(
        {
            "topic_id": model.ids.nodes[: len(topics)],
            "label": [each.label for each in descriptions],
            "top_terms": pa.array([each.top_terms for each in descriptions], pa.list_(pa.string())),
            "language": pa.array(np.take(LANGUAGES, by_language.argmax(0)), mask=by_language.max(0) == 0),
            "prevalence": topics.tokens / topics.tokens.sum(),
            "alpha": topics.alpha.astype(np.float64),
            "zone": model.stage(ZonesStage).cuts.names(topics.alpha),
            "is_background": sample.is_background,
            "coherence": pa.array(scores, mask=np.isnan(scores)),
        }
    )
