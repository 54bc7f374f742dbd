"""Each stage on its own, as a function of DataFrames.

`frame` has an id and text, and `model` is a library's. Its topics stand, and the stage is fitted afresh to `frame`.
`settings` are those of `sparktopics.index`. Results that have a row per document are lazy.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.config.settings import Settings
from sparktopics.config.sources import flatten, validate
from sparktopics.corpus.blocks import Corpus, encoded
from sparktopics.corpus.columns import columns_in_use, select_columns
from sparktopics.corpus.fitting_sample import draw_fitting_sample
from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.placing import check_content, place_texts
from sparktopics.corpus.tokenising import tokenise
from sparktopics.pipeline.counts import count_documents
from sparktopics.progress import Progress
from sparktopics.report.examples import find_examples
from sparktopics.spark.frames import to_dataframe
from sparktopics.spark.scopes import cached
from sparktopics.stages.clusters.stage import fit_clusters
from sparktopics.stages.hierarchy.stage import fit_hierarchy
from sparktopics.stages.model import Model
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.strays.stage import fit_strays
from sparktopics.stages.zones.cuts import Zones
from sparktopics.training.bag_of_topics import train_topic_levels


def zone_topics(topics: DataFrame) -> DataFrame:
    """`topics`, which has a row per topic and the column `alpha`, with the column `zone`."""
    zones = Zones.of(np.array([row.alpha for row in topics.select("alpha").collect()]))
    zone = F.when(F.col("alpha") < zones.low_below, "low").when(F.col("alpha") > zones.high_above, "high")
    return topics.withColumn("zone", zone.otherwise("middle"))


def find_strays(frame: DataFrame, model: Model, **settings: Any) -> DataFrame:
    """`doc_id`, `stray_score`, `is_stray`, `stray_reason` and `unexplained_terms`."""
    with _surveyed(frame, model, settings) as (chosen, documents, _, survey):
        model = replace(
            model, centroids=survey.centroids, strays=fit_strays(survey, chosen)[0], languages=survey.languages
        )
    return _place(documents, model).select("doc_id", "stray_score", "is_stray", "stray_reason", "unexplained_terms")


def cluster_documents(frame: DataFrame, model: Model, **settings: Any) -> tuple[DataFrame, DataFrame]:
    """`doc_id` and `cluster`; and the `clusters` table."""
    with _surveyed(frame, model, settings) as (chosen, documents, _, survey):
        strays, is_stray = fit_strays(survey, chosen)
        clustering = fit_clusters(survey, is_stray, chosen)
    ids = model.ids._replace(clusters=np.arange(len(clustering.rule), dtype=np.int32))
    placed = _place(
        documents, replace(model, centroids=survey.centroids, strays=strays, clusters=clustering.rule, ids=ids)
    )
    with cached(placed):
        table = find_examples(placed).added_to(count_documents(placed).clusters(clustering.table(ids)))
    return placed.select("doc_id", "cluster"), to_dataframe(frame.sparkSession, table)


def build_hierarchy(frame: DataFrame, model: Model, **settings: Any) -> tuple[DataFrame, DataFrame]:
    """`doc_id`, `path`, and `level_classes` for a bag of topics; and the `hierarchy` table."""
    with _surveyed(frame, model, settings) as (chosen, documents, corpus, survey):
        topic_levels = train_topic_levels(corpus, model.topics, chosen, Progress())
        hierarchy = fit_hierarchy(survey, chosen, topic_levels)
    uppers = model.ids.nodes[len(model.topics) - 1] + 1 + np.arange(sum(hierarchy.tree.levels), dtype=np.int32)
    ids = model.ids._replace(nodes=np.append(model.ids.nodes[: len(model.topics)], uppers))
    placed = _place(
        documents, replace(model, centroids=survey.centroids, tree=hierarchy.tree, ids=ids, topic_levels=topic_levels)
    )
    table = count_documents(placed).hierarchy(hierarchy.table(ids))
    return placed.select("doc_id", "path", *(["level_classes"] if topic_levels else [])), to_dataframe(
        frame.sparkSession, table
    )


@contextmanager
def _surveyed(
    frame: DataFrame, model: Model, settings: dict[str, Any]
) -> Iterator[tuple[Settings, DataFrame, Corpus, FittingSample]]:
    chosen = validate(flatten(settings))
    check_content(model, chosen)
    documents = partition_documents(select_columns(frame, columns_in_use(chosen)), chosen).rows
    with encoded(tokenise(documents, model.analyser), model.vocabulary) as corpus:
        yield chosen, documents, corpus, draw_fitting_sample(corpus, model.topics, chosen)


def _place(documents: DataFrame, model: Model) -> DataFrame:
    return place_texts(documents, model.schema, lambda: model)
