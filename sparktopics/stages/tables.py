"""Counts over the placed documents, and the table of topics."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_type

from sparktopics.kernels.sparse import Integers
from sparktopics.model.grouping import group_sums
from sparktopics.model.labels import Description
from sparktopics.model.measures import coherence
from sparktopics.model.scoring import Model
from sparktopics.stages.survey import Survey
from sparktopics.text.languages import LANGUAGES

_TYPICAL = 5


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


def typical_documents(documents: DataFrame, clusters: int) -> pa.Array:
    """Each cluster's most typical documents by id: no stray, and one copy of a text."""
    ordinary = documents.where(~F.col("is_stray")).groupBy("cluster", "content_hash")
    texts = ordinary.agg(F.min("doc_id").alias("doc_id"), F.max("typicality").alias("typicality"))
    rank = F.row_number().over(Window.partitionBy("cluster").orderBy(F.desc("typicality"), "doc_id"))
    ids: list[list[Any]] = [[] for _ in range(clusters)]
    for cluster, _, doc_id in sorted(
        texts.select("cluster", rank.alias("rank"), "doc_id").where(F.col("rank") <= _TYPICAL).collect()
    ):
        ids[cluster].append(doc_id)
    return pa.array(ids, pa.list_(to_arrow_type(documents.schema["doc_id"].dataType)))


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
