"""The table of topics."""

import numpy as np
import pyarrow as pa

from sparktopics.model.grouping import group_sums
from sparktopics.model.identity import Ids
from sparktopics.model.labels import Description
from sparktopics.model.measures import coherence
from sparktopics.stages.survey import Survey
from sparktopics.text.languages import LANGUAGES


def topics_table(survey: Survey, ids: Ids, descriptions: list[Description]) -> pa.Table:
    topics, sample = survey.topics, survey.sample.documents
    scores = coherence([d.term_numbers for d in descriptions], sample.bags, len(survey.vocabulary))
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
