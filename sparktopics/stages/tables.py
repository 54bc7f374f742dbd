"""Counts over the placed documents, and the table of topics."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.kernels.sparse import Integers
from sparktopics.model.grouping import group_sums
from sparktopics.model.labels import Description
from sparktopics.model.measures import coherence
from sparktopics.model.scoring import Model
from sparktopics.stages.survey import Survey
from sparktopics.text.languages import LANGUAGES


class Census(NamedTuple):
    counts: dict[str, int]  # documents, each status, and strays
    cluster_sizes: Integers
    leaf_sizes: Integers


def take_census(documents: DataFrame, model: Model) -> Census:
    leaf = F.element_at("path", -1).alias("leaf")
    counts = Counter(dict.fromkeys(["documents", "ok", "empty", "unknown_terms", "strays"], 0))
    clusters, leaves = np.zeros(len(model.clusters), np.int64), np.zeros(len(model.topics), np.int64)
    for status, is_stray, cluster, topic, size in (
        documents.groupBy("status", "is_stray", "cluster", leaf).count().collect()
    ):
        counts.update({"documents": size, status: size, "strays": size if is_stray else 0})
        if status == "ok":
            clusters[cluster] += size
            leaves[topic] += size
    return Census(dict(counts), clusters, leaves)


def topics_table(survey: Survey, descriptions: list[Description]) -> pa.Table:
    topics, sample = survey.topics, survey.sample.documents
    scores = coherence([d.term_numbers for d in descriptions], sample.bags, len(survey.vocabulary))
    known = np.flatnonzero(sample.language >= 0)
    by_language = group_sums(survey.shares[known], sample.language[known].astype(np.int64), len(LANGUAGES)).toarray()
    return pa.table(
        {
            "topic_id": pa.array(range(len(topics)), pa.int32()),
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
