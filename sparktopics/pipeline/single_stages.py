"""Each stage on its own, as a function of DataFrames. Users import these from `sparktopics.stages`.

A stage keeps the topics of the model that it is given, and is fitted afresh to the documents.
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.config.sources import flatten, validate
from sparktopics.corpus.blocks import encoded
from sparktopics.corpus.columns import columns_in_use, select_columns
from sparktopics.corpus.fitting_sample import draw_fitting_sample
from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.placing import check_content, place_texts
from sparktopics.corpus.tokenising import tokenise
from sparktopics.pipeline.counts import count_documents, with_sizes
from sparktopics.progress import Progress
from sparktopics.report.examples import find_examples
from sparktopics.spark.frames import to_dataframe
from sparktopics.spark.scopes import cached
from sparktopics.stages.clusters.stage import ClustersStage
from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.interface import FitContext, Stage
from sparktopics.stages.model import Model
from sparktopics.stages.registry import fit_stages
from sparktopics.stages.strays.stage import StraysStage
from sparktopics.stages.zones.cuts import ZoneCuts
from sparktopics.training.bag_of_topics import train_upper_models


def zone_topics(topics: DataFrame) -> DataFrame:
    """Sort topics into zones by their priors.

    Args:
        topics: A row for each topic, with the column `alpha`, such as `library.frame("topics")`.

    Returns:
        The same rows with the column `zone`: `low`, `middle` or `high`.
    """
    cuts = ZoneCuts.find(np.array([row.alpha for row in topics.select("alpha").collect()]))
    zone = F.when(F.col("alpha") < cuts.low_below, "low").when(F.col("alpha") > cuts.high_above, "high")
    return topics.withColumn("zone", zone.otherwise("middle"))


def find_strays(frame: DataFrame, model: Model, **settings: Any) -> DataFrame:
    """Find the documents that do not belong with the others of `frame`.

    Args:
        frame: The documents, with an id and text.
        model: A library's, whose topics are used.
        **settings: Those of `sparktopics.index`, such as `text_column="body"` or `strays={"threshold": 3}`.

    Returns:
        A lazy DataFrame of `doc_id`, `stray_score`, `is_stray`, `stray_reason` and `unexplained_terms`.

    Raises:
        InputError: A column is missing, an id is null or repeated, or no document has a term of the model.
        SettingsError: A setting is unknown or impossible.
    """
    fitted = _fit_to(frame, model, settings, StraysStage)
    return fitted.place().select("doc_id", *fitted.model.stage(StraysStage).columns)


def cluster_documents(frame: DataFrame, model: Model, **settings: Any) -> tuple[DataFrame, DataFrame]:
    """Divide documents into clusters, which are numbered from 0.

    Args:
        frame: The documents, with an id and text.
        model: A library's, whose topics are used.
        **settings: Those of `sparktopics.index`, such as `clusters=3`.

    Returns:
        A lazy DataFrame of `doc_id` and `cluster`; and the `clusters` table.

    Raises:
        InputError: A column is missing, an id is null or repeated, or no document has a term of the model.
        SettingsError: A setting is unknown or impossible, such as more clusters than documents.
    """
    fitted = _fit_to(frame, model, settings, StraysStage, ClustersStage)
    stage = fitted.model.stage(ClustersStage)
    ids = model.ids._replace(clusters=np.arange(len(stage.assigner), dtype=np.int32))
    placed = fitted._replace(model=replace(fitted.model, ids=ids)).place()
    with cached(placed):
        table = with_sizes(stage.tables(ids)["clusters"], "cluster", count_documents(placed).by_cluster)
        table = find_examples(placed).add_typical_documents(table)
    return placed.select("doc_id", "cluster"), to_dataframe(frame.sparkSession, table)


def build_hierarchy(frame: DataFrame, model: Model, **settings: Any) -> tuple[DataFrame, DataFrame]:
    """Build a tree over the model's topics. The nodes above them are numbered on from the highest topic id.

    Args:
        frame: The documents, with an id and text.
        model: A library's, whose topics are the leaves.
        **settings: Those of `sparktopics.index`, such as `levels=[2, 4]`.

    Returns:
        A lazy DataFrame of `doc_id` and `path`, with `level_classes` for a bag of topics; and the `hierarchy` table.

    Raises:
        InputError: A column is missing, an id is null or repeated, or no document has a term of the model.
        SettingsError: A setting is unknown or impossible, such as a level with more nodes than there are topics.
    """
    fitted = _fit_to(frame, model, settings, HierarchyStage)
    stage = fitted.model.stage(HierarchyStage)
    topic_ids = model.ids.nodes[: len(model.topics)]
    upper_ids = topic_ids[-1] + 1 + np.arange(sum(stage.tree.levels), dtype=np.int32)
    ids = model.ids._replace(nodes=np.append(topic_ids, upper_ids))
    placed = fitted._replace(model=replace(fitted.model, ids=ids)).place()
    table = with_sizes(stage.tables(ids)["hierarchy"], "node_id", count_documents(placed).by_node)
    return placed.select("doc_id", *stage.columns), to_dataframe(frame.sparkSession, table)


class _Fitted(NamedTuple):
    documents: DataFrame
    model: Model

    def place(self) -> DataFrame:
        model = self.model
        return place_texts(self.documents, model.schema, lambda: model)


def _fit_to(frame: DataFrame, model: Model, given: dict[str, Any], *kinds: type[Stage]) -> _Fitted:
    """The documents of `frame`, and `model` with the stages `kinds` fitted to them."""
    settings = validate(flatten(given))
    check_content(model, settings)
    documents = partition_documents(select_columns(frame, columns_in_use(settings)), settings).rows
    with encoded(tokenise(documents, model.analyser), model.vocabulary) as corpus:
        sample = draw_fitting_sample(corpus, model.topics, settings)
        train_levels = partial(train_upper_models, corpus, model.topics, settings, Progress(), None)
        stages = fit_stages(kinds, FitContext(sample, settings, train_levels))
    afresh = Model.from_fit(model.analyser, sample, stages, model.ids)
    # The reference set goes with the strays: without new ones, the model's own still need theirs.
    reference = afresh.reference if StraysStage in kinds else model.reference
    return _Fitted(documents, replace(afresh, reference=reference, stages=model.with_stages(*stages).stages))
