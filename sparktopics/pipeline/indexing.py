"""The main job: from documents to a published version."""

from contextlib import ExitStack
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sparktopics.corpus.placing import KEYS, place_blocks
from sparktopics.library.model_files import write_model
from sparktopics.library.publishing import Draft, drafting, published
from sparktopics.library.reading import Library
from sparktopics.model.scoring import Model
from sparktopics.model.topics import Topics
from sparktopics.pipeline import preparing
from sparktopics.pipeline.sources import Source, settings_for
from sparktopics.progress import Progress
from sparktopics.settings import Layer, Settings, idle_settings
from sparktopics.spark.checkpoints import Checkpoints
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.scopes import broadcast
from sparktopics.stages.clustering import Clustering, check_cluster_count, fit_clusters
from sparktopics.stages.hierarchy import Hierarchy, fit_hierarchy
from sparktopics.stages.strays import fit_strays
from sparktopics.stages.survey import take_survey
from sparktopics.stages.tables import take_census, topics_table, typical_documents
from sparktopics.storage.hadoop import locate
from sparktopics.training.ladder import train_ladder
from sparktopics.training.loop import train
from sparktopics.training.schedule import automatic_topics, resolve_levels

STAGES = (*preparing.STAGES, "train", "survey", "strays", "clusters", "hierarchy", "zones", "write")


class _Fitted(NamedTuple):
    model: Model
    topics: pa.Table
    clustering: Clustering
    hierarchy: Hierarchy


@explained_failures()
def build(spark: SparkSession, source: Source, library: str, given: Layer, progress: Progress) -> Library:
    root = locate(spark, library)
    parent = published(root)
    settings = settings_for(parent, given)
    for name in idle_settings(settings, given):
        progress.warn(f"{name} has no effect with the chosen {name.partition('.')[0]}.method.")

    with ExitStack() as scope:
        ready = scope.enter_context(preparing.prepared(spark, source, settings, progress))
        corpus = ready.corpus
        topics = (
            automatic_topics(corpus, settings, ready.language_shares) if settings.topics == "auto" else settings.topics
        )
        levels = resolve_levels(settings, topics)
        check_cluster_count(settings, corpus.documents)

        draft = scope.enter_context(drafting(root, parent))
        scope.enter_context(explained_failures())  # so that the draft records the short message
        checkpoints = Checkpoints(spark, draft.scratch)
        with progress.stage("train"):
            training = train(corpus, topics, settings, progress, checkpoints)
        fitted = _fit_stages(ready, training.topics.by_prevalence(), settings, progress, checkpoints)
        with progress.stage("write"), broadcast(spark.sparkContext, fitted.model) as model:
            keys = ready.spread.rows.select(KEYS).schema
            placed = place_blocks(ready.tokenised, keys, fitted.model.schema, lambda: model.value, are_members=True)
            written = _write(draft, placed, fitted)

        clusters = len(fitted.model.clusters)
        written["counts"] |= {"terms": len(corpus.vocabulary), "tokens": corpus.tokens, "nonzeros": corpus.nonzeros}
        return draft.publish(
            {
                "settings": settings.model_dump(mode="json"),
                "resolved": {"topics": topics, "clusters": clusters, "levels": levels} | ready.resolved,
                "id_counters": {"node": topics + sum(levels), "cluster": clusters},
                "input_files": ready.files,
                "converged": training.converged,
                "history": [record._asdict() for record in training.history],
                "zoning": fitted.model.zones.shape,
                "warnings": progress.warnings,
                "seconds": progress.seconds,
            }
            | written
        )


def _fit_stages(
    ready: preparing.Prepared, topics: Topics, settings: Settings, progress: Progress, checkpoints: Checkpoints
) -> _Fitted:
    corpus = ready.corpus
    with progress.stage("survey"):
        survey = take_survey(corpus, topics, settings)
    with progress.stage("strays"):
        strays, is_stray = fit_strays(survey, settings)
    with progress.stage("clusters"):
        clustering = fit_clusters(survey, is_stray, settings)
    with progress.stage("hierarchy"):
        ladder = train_ladder(corpus, topics, settings, progress, checkpoints)
        hierarchy = fit_hierarchy(survey, settings, ladder)
    with progress.stage("zones"):
        table = topics_table(survey, [hierarchy.descriptions[topic] for topic in range(len(topics))])
    model = Model(
        ready.analyser,
        corpus.vocabulary,
        topics,
        survey.space,
        survey.zones,
        strays,
        clustering.rule,
        hierarchy.tree,
        survey.languages,
        ladder,
    )
    return _Fitted(model, table, clustering, hierarchy)


def _write(draft: Draft, documents: DataFrame, fitted: _Fitted) -> dict[str, Any]:
    """Returns the manifest's counts and checksums."""
    folder = draft.folder / "documents"
    documents.write.parquet(folder.uri)
    written = documents.sparkSession.read.schema(documents.schema).parquet(folder.pattern)
    census, typical = take_census(written, fitted.model), typical_documents(written, len(fitted.model.clusters))
    draft.write_table("topics", fitted.topics)
    draft.write_table("clusters", fitted.clustering.table(census.cluster_sizes, typical))
    draft.write_table("hierarchy", fitted.hierarchy.table(census.leaf_sizes))
    return {"counts": census.counts, "model_checksums": write_model(draft.folder / "model", fitted.model)}
