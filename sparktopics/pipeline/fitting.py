"""From a cached corpus to a whole model: the topics, then each registered stage, with the ids of the parent's."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus
from sparktopics.corpus.fitting_sample import draw_fitting_sample
from sparktopics.corpus.witnesses import find_witnesses
from sparktopics.incremental.alignment import AlignedTopics, Predecessor, align_groups, align_topics, first_topic_ids
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.plan import Plan
from sparktopics.library.manifest import IdCounters
from sparktopics.library.model_files import StoredModel, read_origins
from sparktopics.library.reading import Library
from sparktopics.pipeline.preparing import PreparedCorpus
from sparktopics.pipeline.writing import SmallTables
from sparktopics.progress import Progress
from sparktopics.stages.interface import FitContext
from sparktopics.stages.model import Model
from sparktopics.stages.registry import STAGES, fit_stages
from sparktopics.stages.topic_table import topics_table
from sparktopics.topics.warm_start import TopicCount, WarmStart, warm_start
from sparktopics.training.bag_of_topics import train_upper_models
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.schedule import automatic_topics, min_topic_count, start_share
from sparktopics.training.state import TrainingResult
from sparktopics.training.trainer import refit, train

#: As the progress log names them. `survey` draws the fitting sample.
STEPS = ("train", "survey", *(stage.name for stage in STAGES))


class FitRequest(NamedTuple):
    """What is to be fitted."""

    prepared: PreparedCorpus
    parent: Library | None
    plan: Plan
    touched: int  # documents added, changed or deleted since the parent's topics were trained
    settings: Settings


class Fitted(NamedTuple):
    """A new model, with what is published beside it."""

    stored: StoredModel
    tables: SmallTables
    drift: Drift  # none yet, with what the next nights are measured against
    training: TrainingResult
    id_counters: IdCounters


def fit(request: FitRequest, progress: Progress, checkpoints: CheckpointStore) -> Fitted:
    """Train the topics, unless the plan keeps them, and fit every stage. Training resumes from `checkpoints`."""
    corpus, settings = request.prepared.corpus, request.settings
    with progress.stage("train"):
        aligned, training = _fit_topics(request, progress, checkpoints / "topics")
    with progress.stage("survey"):
        sample = draw_fitting_sample(corpus, aligned.topics, settings)
        witnesses = find_witnesses(corpus)

    context = FitContext(
        sample=sample,
        settings=settings,
        train_upper_models=partial(train_upper_models, corpus, aligned.topics, settings, progress, checkpoints),
        previous=aligned.previous,
        changed_settings=request.plan.changed,
        from_scratch=request.plan.work == "build",
    )
    stages = fit_stages(STAGES, context, timed=progress.stage)

    numbered = align_groups(aligned, corpus.vocabulary, stages)
    model = Model.from_fit(request.prepared.analyser, sample, stages, numbered.ids)
    tables = {"topics": topics_table(model, sample)}
    for stage in stages:
        tables |= stage.tables(model.ids)
    return Fitted(
        stored=StoredModel(model, witnesses, numbered.origins),
        tables=SmallTables(tables, numbered.events),
        drift=Drift.after_training(sample, request.prepared.partitioned.documents),
        training=training,
        id_counters=numbered.counters,
    )


def _fit_topics(
    request: FitRequest, progress: Progress, checkpoints: CheckpointStore
) -> tuple[AlignedTopics, TrainingResult]:
    corpus, parent, settings = request.prepared.corpus, request.parent, request.settings
    start = None
    if parent is None:
        training = train(corpus, _first_topic_count(request), settings, progress, checkpoints)
        return first_topic_ids(training.topics), training

    before = parent.model
    predecessor = Predecessor(before, read_origins(parent.model_files, before), parent.metadata.id_counters)
    if request.plan.work == "restage":
        unchanged = WarmStart(before.topics, np.arange(len(before.topics)), np.zeros(len(before.topics), np.bool_))
        training = TrainingResult(before.topics, parent.metadata.converged, history=[], resumed_after=None)
        return align_topics(before.topics, corpus.vocabulary, predecessor, unchanged), training

    first_count, min_count = _first_topic_count(request), min_topic_count(corpus, settings)
    follows_themes = settings.topics == "auto" and "topics" not in request.plan.changed
    exact_count = None if follows_themes else first_count
    if request.plan.work == "build" or not _has_same_labels(before, corpus):
        training = train(corpus, exact_count or max(len(before.topics), min_count), settings, progress, checkpoints)
    else:
        sample = corpus.sample(start_share(corpus, exact_count or len(before.topics))).documents
        wanted = TopicCount(exact_count, min_count, first_count)
        start = warm_start(before.topics, before.vocabulary, sample, corpus.vocabulary, wanted, settings.seed)
        moved = _moved_share(request, start, len(before.topics))
        training = refit(corpus, sample, start.topics, moved, settings, progress, checkpoints)
    return align_topics(training.topics, corpus.vocabulary, predecessor, start), training


def _first_topic_count(request: FitRequest) -> int:
    """The number of topics that a new library would get."""
    prepared, settings = request.prepared, request.settings
    if settings.topics == "auto":
        return automatic_topics(prepared.corpus, settings, prepared.language_shares)
    return settings.topics


def _has_same_labels(before: Model, corpus: Corpus) -> bool:
    """Whether a warm start will do: a new expert label must seed a topic, and one that has gone must name none."""
    return set(corpus.classes) == set(before.topics.names) - {None}


def _moved_share(request: FitRequest, start: WarmStart, previous_topics: int) -> float:
    """How much a refit has to learn: the largest of the shares of documents touched, topics added and topics lost."""
    touched = request.touched / request.prepared.corpus.documents
    return max(touched, float(np.mean(start.sources < 0)), 1 - len(start.topics) / previous_topics)
