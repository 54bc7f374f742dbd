"""From a cached corpus to a whole model, with the ids of the former one."""

from typing import Any, NamedTuple

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus
from sparktopics.corpus.fitting_sample import draw_fitting_sample
from sparktopics.corpus.witnesses import find_witnesses
from sparktopics.incremental.alignment import AlignedTopics, align_groups, align_topics, first_topic_ids
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.plan import Plan
from sparktopics.library.model_files import StoredModel, read_origins
from sparktopics.library.reading import Library
from sparktopics.pipeline.preparing import PreparedCorpus
from sparktopics.pipeline.writing import LookupTables
from sparktopics.progress import Progress
from sparktopics.stages.clusters.stage import fit_clusters
from sparktopics.stages.hierarchy.stage import fit_hierarchy
from sparktopics.stages.model import Model
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.strays.stage import fit_strays
from sparktopics.stages.topic_table import topics_table
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.warm_start import TopicCount, WarmStart, warm_start
from sparktopics.training.bag_of_topics import train_topic_levels
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.loop import refit, train
from sparktopics.training.schedule import automatic_topics, least_topics, start_share

STAGES = ("train", "survey", "strays", "clusters", "hierarchy", "zones")
_MEASURED = 3_000


class Fitted(NamedTuple):
    stored: StoredModel
    tables: LookupTables
    drift: Drift  # none yet, with what the next nights are measured against
    facts: dict[str, Any]  # for the manifest


class Request(NamedTuple):
    ready: PreparedCorpus
    parent: Library | None
    plan: Plan
    touched: int  # documents added, changed or deleted since the parent's model was trained
    settings: Settings


def fit(request: Request, progress: Progress, checkpoints: CheckpointStore) -> Fitted:
    ready, parent, plan, _, settings = request
    corpus = ready.corpus
    with progress.stage("train"):
        lineage, facts = _topics(request, progress, checkpoints / "topics")
    topics = lineage.topics

    def inherited(*unless_changed: str) -> Any:
        return None if plan.work == "build" or plan.changed.intersection(unless_changed) else lineage.previous

    with progress.stage("survey"):
        survey, witnesses = draw_fitting_sample(corpus, topics, settings), find_witnesses(corpus)
    with progress.stage("strays"):
        strays, is_stray = fit_strays(survey, settings)
    with progress.stage("clusters"):
        clustering = fit_clusters(survey, is_stray, settings, inherited("clusters", "clustering"))
    with progress.stage("hierarchy"):
        if parent and settings.levels == "auto" and not plan.changed & {"levels", "topics"}:
            settings = _with_levels_of(parent, settings, len(topics))
        topic_levels = train_topic_levels(corpus, topics, settings, progress, checkpoints)
        hierarchy = fit_hierarchy(survey, settings, topic_levels, inherited("hierarchy"))
    with progress.stage("zones"):
        next_cluster = parent.manifest["id_counters"]["cluster"] if parent else 0
        ids, origins, events, counters = align_groups(
            lineage, corpus.vocabulary, hierarchy.tree, clustering.rule.topic_shares, next_cluster
        )
        described = topics_table(survey, ids, [hierarchy.descriptions[topic] for topic in range(len(topics))])
    parts = survey.centroids, survey.zones, strays, clustering.rule, hierarchy.tree, survey.languages, ids, topic_levels
    resolved = {"topics": len(topics), "clusters": len(clustering.rule), "levels": hierarchy.tree.levels}
    facts |= {"resolved": resolved | ready.resolved, "id_counters": counters, "zoning": survey.zones.shape}
    tables = LookupTables(described, clustering.table(ids), hierarchy.table(ids), events)
    model = Model(ready.analyser, corpus.vocabulary, topics, *parts)
    facts["reference_documents"] = model.reference.size if model.reference else 0
    return Fitted(StoredModel(model, witnesses, origins), tables, _baseline(survey, ready), facts)


def _topics(request: Request, progress: Progress, checkpoints: CheckpointStore) -> tuple[AlignedTopics, dict[str, Any]]:
    ready, parent, plan, touched, settings = request
    corpus = ready.corpus
    afresh = automatic_topics(corpus, settings, ready.language_shares) if settings.topics == "auto" else settings.topics
    if not parent:
        training = train(corpus, afresh, settings, progress, checkpoints)
        return first_topic_ids(training.topics), training.facts

    former, next_id, least = parent.model, parent.manifest["id_counters"]["node"], least_topics(corpus, settings)
    count = None if settings.topics == "auto" and "topics" not in plan.changed else afresh
    size, start, origins = len(former.topics), None, read_origins(parent)
    if plan.work == "restage":
        same = WarmStart(former.topics, np.arange(size), np.zeros(size, np.bool_))
        facts = {"converged": parent.manifest["converged"], "history": []}
        return align_topics(former.topics, corpus.vocabulary, former, origins, next_id, same), facts
    if plan.work == "build" or not _can_start_from(former, corpus):
        training = train(corpus, count or max(size, least), settings, progress, checkpoints)
    else:
        sample = corpus.sample(start_share(corpus, count or size)).documents
        start = warm_start(
            former.topics, former.vocabulary, sample, corpus.vocabulary, TopicCount(count, least, afresh), settings.seed
        )
        moved = max(touched / corpus.documents, float(np.mean(start.sources < 0)), 1 - len(start.topics) / size)
        training = refit(corpus, sample, start.topics, moved, settings, progress, checkpoints)
    return align_topics(training.topics, corpus.vocabulary, former, origins, next_id, start), training.facts


def _can_start_from(former: Model, corpus: Corpus) -> bool:
    """A new expert label must seed a topic, and a label that has gone must name none."""
    return set(corpus.classes) == set(former.topics.names) - {None}


def _with_levels_of(parent: Library, settings: Settings, topics: int) -> Settings:
    levels = tuple(parent.manifest["resolved"]["levels"])
    return settings.model_copy(update={"levels": levels}) if levels and levels[-1] < topics else settings


def _baseline(survey: FittingSample, ready: PreparedCorpus) -> Drift:
    sample, vocabulary = survey.inferred.documents, survey.vocabulary
    fit = DocumentCompletion.split(sample.bags.slice_rows(0, _MEASURED), seed=0).gain(
        survey.topics, vocabulary.token_counts
    )
    return Drift(ready.spread.documents, fit, float(1 - sample.bags.row_sums().sum() / sample.token_count.sum()))
