"""Training topics from nothing, or refitting the present ones: the phases that the EM loop is taken through."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from sparktopics.config.settings import Settings, TrainingSettings
from sparktopics.corpus.blocks import Corpus
from sparktopics.progress import Progress
from sparktopics.topics.algorithms import choose_model
from sparktopics.topics.duplicates import drop_tiny_topics, find_duplicates, merge_topics
from sparktopics.topics.initialisation import INITIALISATION, initial_topics
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics
from sparktopics.topics.priors import Priors
from sparktopics.topics.vocabulary import Documents
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.checkpointer import Checkpointer
from sparktopics.training.em_loop import EMLoop
from sparktopics.training.label_seeds import label_seeds
from sparktopics.training.memory import check_size
from sparktopics.training.monitor import Monitor
from sparktopics.training.passes import Pass, open_pass
from sparktopics.training.phases import STOPPING, FixedRounds, UntilSettled, has_refit_converged, refit_rounds
from sparktopics.training.schedule import held_out_count, sample_shares, start_share
from sparktopics.training.state import EMState, TrainingResult


def train(
    corpus: Corpus,
    count: int,
    settings: Settings,
    progress: Progress,
    checkpoints: CheckpointStore | None = None,
    priors: Priors | None = None,
) -> TrainingResult:
    """Train topics from nothing.

    The first topics are clusters of a sample. Rounds run until held-out perplexity settles, on growing samples if the
    model keeps no state. The closing rounds then take in the held-out documents too.

    Args:
        corpus: The documents. Their expert labels, if any, seed topics.
        count: The number of topics.
        settings: Give the topic model, the seed and the limits on training.
        progress: Is told of each round, and warned if the rounds ran out before perplexity settled.
        checkpoints: Where to save the training as it goes, and to resume it from.
        priors: The user's own Dirichlet priors.

    Returns:
        The topics, and how their training went.

    Raises:
        SettingsError: The model would not fit in the memory given.
        SparkTopicsError: A round saw the wrong number of documents, or gave values that are not finite.
    """
    check_size(corpus, count, settings.model)
    limits = settings.training
    model = choose_model(settings.model, count, limits.effort)
    topics, monitor = _start(corpus, count, settings, progress)
    state = EMState.starting_at(priors.applied_to(topics) if priors else topics)
    loop = EMLoop(
        model, monitor, Checkpointer(checkpoints), progress, settings.seed, first_blend=INITIALISATION.first_blend
    )

    if starter := model.starts_from(corpus.tokens):
        with open_pass(corpus, starter) as documents:
            state, _ = _settle(replace(loop, model=starter), state.for_model(starter.name), corpus, documents, limits)
        state = state.for_model(model.name)

    with open_pass(corpus, model) as documents:
        state, last_phase = _settle(loop, state, corpus, documents, limits)
        converged = last_phase.has_converged(state)
        if not model.keeps_state:  # otherwise the counts must go on agreeing with the documents' state
            state = state.rescaled(corpus.tokens)
        state = _close(loop, state, documents, last_phase.kernel, limits)
    if not converged:
        progress.warn(f"Training had not settled after {limits.max_rounds} rounds (training.max_rounds).")
    return TrainingResult(state.topics, converged, list(state.history), loop.checkpointer.resumed_after)


def refit(
    corpus: Corpus,
    sample: Documents,
    start: Topics,
    moved: float,
    settings: Settings,
    progress: Progress,
    checkpoints: CheckpointStore | None = None,
) -> TrainingResult:
    """Adapt topics that have formed to a changed corpus, in a few rounds on every document.

    Args:
        corpus: The documents as they are now.
        sample: A random sample of them. The refit has converged if the perplexity of the first of these has settled
            by its last round, by the test that ends a full training.
        start: The topics to start from, over the corpus's vocabulary.
        moved: The share of the documents or topics that has changed. The larger it is, the more rounds are run.
        settings: Give the seed and the limits on training.
        progress: Is told of each round.
        checkpoints: Where to save the refit as it goes, and to resume it from.

    Returns:
        The topics, and how their refit went.

    Raises:
        SettingsError: The model would not fit in the memory given.
        SparkTopicsError: A round saw the wrong number of documents, or gave values that are not finite.
    """
    check_size(corpus, len(start), settings.model)
    limits = settings.training
    model = choose_model(start.kind, len(start), limits.effort)
    judged = DocumentCompletion.split(sample.bags.slice_rows(0, STOPPING.refit_judged_documents), settings.seed)
    loop = EMLoop(model, Monitor(training_sample=judged), Checkpointer(checkpoints), progress, settings.seed)
    # Go on with the parameters that a full training of this corpus would end with.
    is_large = len(sample_shares(corpus, len(start))) > 1
    kernel = model.refining if is_large else model.forming
    schedule = FixedRounds([model.refitting(kernel)] * refit_rounds(model, limits, moved))

    with open_pass(corpus, model) as documents:
        state = loop.run(EMState.starting_at(start).rescaled(corpus.tokens), documents, schedule)
        converged = has_refit_converged(model, limits, state)
        state = _close(loop, state, documents, kernel, limits)
    return TrainingResult(state.topics, converged, list(state.history), loop.checkpointer.resumed_after)


def _start(corpus: Corpus, count: int, settings: Settings, progress: Progress) -> tuple[Topics, Monitor]:
    """Bring a sample to the driver, hold its first documents out, and make the first topics from the rest."""
    sample = corpus.sample(start_share(corpus, count))
    held = held_out_count(corpus, sample.size)
    rest = sample.take(np.arange(held, sample.size))
    seeds = label_seeds(corpus, rest, progress)
    topics = initial_topics(settings.model, rest.documents, corpus.vocabulary, count, settings.seed, seeds)

    judged = sample.documents.bags.slice_rows(0, held or sample.size)  # a tiny corpus is judged on itself
    min_key = float(sample.sample_keys[held]) if held else 0.0
    left_out = int(np.searchsorted(sample.sample_keys, min_key))  # fewer than `held`, if copies share that key
    return topics, Monitor(DocumentCompletion.split(judged, settings.seed), min_key, left_out)


def _settle(
    loop: EMLoop, state: EMState, corpus: Corpus, whole: Pass, limits: TrainingSettings
) -> tuple[EMState, UntilSettled]:
    """Form the topics on the first sample, and refine them on each larger one, of which the last is `whole`.

    Returns:
        The state after that, and the schedule of the last phase.
    """
    model = loop.model
    shares = [1.0] if model.keeps_state else sample_shares(corpus, model.topic_count)
    for index, share in enumerate(shares):
        with ExitStack() as scope:
            documents = whole
            if share < 1:
                sample = scope.enter_context(corpus.cached_sample(share))
                documents = scope.enter_context(open_pass(sample, model))
            state = state.rescaled(corpus.tokens * (share - loop.monitor.min_training_key))
            phase = UntilSettled(model, limits, rounds_before=state.rounds, is_forming=index == 0)
            state = loop.run(state, documents, phase)
    return state, phase


def _close(loop: EMLoop, state: EMState, documents: Pass, kernel: Any, limits: TrainingSettings) -> EMState:
    """Run the closing rounds, then merge duplicate topics and empty the tiny ones."""
    # Duplicates are judged first, while the held-out documents are still unseen.
    held_out = loop.monitor.held_out
    merged_into = find_duplicates(state.topics, held_out) if held_out else np.arange(len(state.topics))
    kernels = loop.model.closing(kernel)[: limits.max_rounds]
    state = loop.run(state, documents, FixedRounds(kernels, rounds_before=state.rounds, is_closing=True))
    return replace(state, topics=drop_tiny_topics(merge_topics(state.topics, merged_into)))
