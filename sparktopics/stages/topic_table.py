"""The table of topics."""

import numpy as np
import pyarrow as pa

from sparktopics.stages.shared.sample import FittingSample
from sparktopics.text.languages import LANGUAGES
from sparktopics.topics.ids import Ids
from sparktopics.topics.kmeans import group_sums
from sparktopics.topics.labels import Description
from sparktopics.topics.metrics import coherence


def topics_table(survey: FittingSample, ids: Ids, descriptions: list[Description]) -> pa.Table:
    topics, sample = survey.topics, survey.inferred.documents
    scores = coherence([d.term_indices for d in descriptions], sample.bags, len(survey.vocabulary))
    known = np.flatnonzero(sample.language >= 0)
    by_language = group_sums(survey.shares[known], sample.language[known].astype(np.int64), len(LANGUAGES)).toarray()
    return pa.table(
        {
            "topic_id": ids.nodes[: len(topics)],
            "label": [d.label for d in descriptions],
            "top_terms": pa.array([d.top_terms for d in descriptions], pa.list_(pa.string())),
            "language": pa.array(np.take(LANGUAGES, by_language.argmax(0)), mask=by_language.max(0) == 0),
            "prevalence": topics.tokens / topics.tokens.sum(),
            "alpha": topics.alpha.astype(np.float64),
            "zone": survey.zones.names(topics.alpha),
            "is_background": survey.is_background,
            "coherence": pa.array(scores, mask=np.isnan(scores)),
        }
    )
