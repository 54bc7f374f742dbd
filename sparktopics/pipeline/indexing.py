"""The main job: from documents to a published version."""

from contextlib import ExitStack
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sparktopics.corpus.blocks import Corpus, encoded
from sparktopics.corpus.files import literal_path
from sparktopics.corpus.partitioning import spread_out
from sparktopics.corpus.placing import place_blocks
from sparktopics.corpus.terms import choose_vocabulary
from sparktopics.corpus.tokenising import tokenise
from sparktopics.errors import InputError
from sparktopics.library.model_files import write_model
from sparktopics.library.publishing import Draft, drafting, published
from sparktopics.library.reading import Library
from sparktopics.model.scoring import Model
from sparktopics.model.topics import Topics
from sparktopics.model.zones import Zones
from sparktopics.pipeline.sources import Source, open_source, settings_for
from sparktopics.progress import Progress
from sparktopics.settings import Layer, Settings
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.stages.clustering import Clustering, check_cluster_count, fit_clusters
from sparktopics.stages.hierarchy import Hierarchy, fit_hierarchy, resolve_levels
from sparktopics.stages.strays import fit_strays
from sparktopics.stages.survey import take_survey
from sparktopics.stages.tables import take_census, topics_table
from sparktopics.storage.hadoop import locate
from sparktopics.text.analyser import Analyser
from sparktopics.training.loop import train
from sparktopics.training.schedule import automatic_topics

STAGES = ("read", "tokenise", "encode", "train", "survey", "strays", "clusters", "hierarchy", "zones", "write")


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
    analyser = None if settings.tokens_column else Analyser.standard(settings.language)

    with ExitStack() as scope:
        with progress.stage("read"):
            documents, files = open_source(spark, source, settings)
            spread = spread_out(documents, settings)
            if not spread.documents:
                raise InputError("There is no usable text: the input has no rows.")
        with progress.stage("tokenise"):
            tokenised = scope.enter_context(cached(tokenise(spread.rows, analyser)))
            vocabulary, min_df, max_df = choose_vocabulary(tokenised, spread.documents, settings)
        with progress.stage("encode"):
            corpus = scope.enter_context(encoded(tokenised, vocabulary))
        topics = automatic_topics(corpus, settings) if settings.topics == "auto" else settings.topics
        levels = resolve_levels(settings, topics)
        check_cluster_count(settings, corpus.documents)

        draft = scope.enter_context(drafting(root, parent))
        scope.enter_context(explained_failures())  # so that the draft records the short message
        with progress.stage("train"):
            training = train(corpus, topics, settings, progress)
        fitted = _fit_stages(corpus, training.topics.by_prevalence(), analyser, settings, progress)
        with progress.stage("write"), broadcast(spark.sparkContext, fitted.model) as model:
            written = _write(draft, place_blocks(tokenised, spread.rows.schema, lambda: model.value), fitted)

        clusters = len(fitted.model.clusters)
        resolved = {"topics": topics, "clusters": clusters, "levels": levels, "partitions": spread.partitions}
        written["counts"] |= {"terms": len(vocabulary), "tokens": corpus.tokens, "nonzeros": corpus.nonzeros}
        return draft.publish(
            {
                "settings": settings.model_dump(mode="json"),
                "resolved": resolved | {"min_df": min_df, "max_df": max_df},
                "id_counters": {"node": topics + sum(levels), "cluster": clusters},
                "input_files": files,
                "converged": training.converged,
                "history": [record._asdict() for record in training.history],
                "zoning": fitted.model.zones.shape,
                "warnings": progress.warnings,
                "seconds": progress.seconds,
            }
            | written
        )


def _fit_stages(
    corpus: Corpus, topics: Topics, analyser: Analyser | None, settings: Settings, progress: Progress
) -> _Fitted:
    with progress.stage("survey"):
        survey = take_survey(corpus, topics, settings)
    with progress.stage("strays"):
        strays, is_stray = fit_strays(survey, settings.strays.threshold)
    with progress.stage("clusters"):
        clustering = fit_clusters(survey, is_stray, settings)
    with progress.stage("hierarchy"):
        hierarchy = fit_hierarchy(survey, settings)
    with progress.stage("zones"):
        zones = Zones.of(topics.alpha)
        table = topics_table(survey, zones, [hierarchy.descriptions[topic] for topic in range(len(topics))])
    model = Model(analyser, corpus.vocabulary, topics, survey.space, zones, strays, clustering.rule, hierarchy.tree)
    return _Fitted(model, table, clustering, hierarchy)


def _write(draft: Draft, documents: DataFrame, fitted: _Fitted) -> dict[str, Any]:
    """Returns the manifest's counts and checksums."""
    folder = draft.folder / "documents"
    documents.write.parquet(folder.uri)
    census = take_census(
        documents.sparkSession.read.schema(documents.schema).parquet(literal_path(folder)), fitted.model
    )
    draft.write_table("topics", fitted.topics)
    draft.write_table("clusters", fitted.clustering.table(census.cluster_sizes))
    draft.write_table("hierarchy", fitted.hierarchy.table(census.leaf_sizes))
    return {"counts": census.counts, "model_checksums": write_model(draft.folder / "model", fitted.model)}
