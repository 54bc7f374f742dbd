"""Training from nothing, or from the present model."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus
from sparktopics.progress import Progress
from sparktopics.spark.scopes import cached
from sparktopics.topics import gibbs, vb
from sparktopics.topics.algorithms import Step
from sparktopics.topics.duplicates import drop_tiny_topics, find_duplicates, merged
from sparktopics.topics.initialisation import initial_topics
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics
from sparktopics.topics.priors import Priors
from sparktopics.topics.vocabulary import Documents
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.label_seeds import label_seeds
from sparktopics.training.memory import check_size
from sparktopics.training.passes import Chain, Sample
from sparktopics.training.rounds import Training
from sparktopics.training.schedule import has_settled, held_out_count, sample_shares, start_share

#: The E-steps that keep a state for each document.
_WITH_STATE = {"lda-vb": vb.advance, "lda-gibbs": gibbs.advance}
_MOST_REFIT_ROUNDS, _WATCHED = 12, 1_000
#: On a larger corpus a chain from clusters takes too many sweeps, so it starts from the topics that `lda` forms.
_MOST_TOKENS_UNFORMED = 1_000_000


def train(
    corpus: Corpus,
    count: int,
    settings: Settings,
    progress: Progress,
    checkpoints: CheckpointStore | None = None,
    priors: Priors | None = None,
) -> Training:
    """Rounds until held-out perplexity settles, on growing samples if the model has no state; then the closing ones."""
    check_size(corpus, count, settings.model)
    training = _begin(corpus, count, settings, progress, checkpoints)
    if priors:
        training.topics = priors.applied_to(training.topics)
    if settings.model == "lda-gibbs" and corpus.tokens > _MOST_TOKENS_UNFORMED:
        training.topics = replace(training.topics, kind="lda")
        _grow(training, corpus)
        training.topics = replace(training.topics, kind=settings.model)
    if advance := _WITH_STATE.get(settings.model):
        with Chain(corpus.blocks, corpus.documents, advance) as chain:
            training.rescale(corpus.tokens * (1 - training.low))
            training.settle(chain, training.method.forming)
            _close(training, chain, training.method.forming)
    else:
        rule = _grow(training, corpus)
        training.rescale(corpus.tokens)
        _close(training, Sample(corpus.blocks, 1.0, corpus.documents), rule)
    if not training.converged:
        progress.warn(f"Training had not settled after {settings.training.max_rounds} rounds (training.max_rounds).")
    return training


def refit(
    corpus: Corpus,
    sample: Documents,
    start: Topics,
    moved: float,
    settings: Settings,
    progress: Progress,
    checkpoints: CheckpointStore | None = None,
) -> Training:
    """A few rounds on every document, from topics that have formed: more, the larger the share that has `moved`.

    It has converged if by then the perplexity of a sample has settled, by the test that ends a full training.
    """
    check_size(corpus, len(start), settings.model)
    watched = DocumentCompletion.split(sample.bags.slice_rows(0, _WATCHED), settings.seed)
    training = Training(start, None, 0.0, 0, settings, progress, checkpoints, watched=watched)
    advance, method = _WITH_STATE.get(settings.model), training.method
    rounds = min(math.ceil(_MOST_REFIT_ROUNDS * min(2 * moved, 1)), settings.training.max_rounds - len(method.closing))
    training.rescale(corpus.tokens)
    whole = Sample(corpus.blocks, 1.0, corpus.documents)
    with Chain(corpus.blocks, corpus.documents, advance) if advance else nullcontext(whole) as documents:
        rule = method.refining if len(sample_shares(corpus, len(start))) > 1 else method.forming
        for _ in range(rounds):
            training.run_round(training.topics, documents, rule if advance else rule._replace(**method.closing[0]))
        perplexities = [record.training_perplexity or 0 for record in training.history]
        training.converged = has_settled(perplexities, settings.training.tolerance, method.patience)
        _close(training, documents, rule)
    return training


def _close(training: Training, documents: Sample | Chain, rule: Step) -> None:
    """Twins are judged before the closing rounds train on the held-out documents, and merged after them."""
    held_out = training.held_out
    merged_into = find_duplicates(training.topics, held_out) if held_out else np.arange(len(training.topics))
    training.close(documents, rule)
    training.topics = drop_tiny_topics(merged(training.topics, merged_into))


def _grow(training: Training, corpus: Corpus) -> Step:
    """Settle on each of the growing samples in turn. Returns the last rule."""
    for number, share in enumerate(sample_shares(corpus, len(training.topics))):
        rule = training.method.refining if number else training.method.forming
        with _sample_of(corpus, share) as sample:
            training.rescale(corpus.tokens * (share - training.low))
            training.settle(sample, rule, is_forming=not number)
    return rule


def _begin(
    corpus: Corpus, count: int, settings: Settings, progress: Progress, checkpoints: CheckpointStore | None
) -> Training:
    share = start_share(corpus, count)
    sample = corpus.sample(share)
    size, held = len(sample.sample_keys), held_out_count(corpus, len(sample.sample_keys))
    rest = sample.take(np.arange(held, size))
    seeds = label_seeds(corpus, rest, progress)
    first = initial_topics(settings.model, rest.documents, corpus.vocabulary, count, settings.seed, seeds)
    held_out = DocumentCompletion.split(sample.documents.bags.slice_rows(0, held or size), settings.seed)
    low = float(sample.sample_keys[held]) if held else 0.0
    return Training(
        first, held_out, low, int(np.searchsorted(sample.sample_keys, low)), settings, progress, checkpoints
    )


@contextmanager
def _sample_of(corpus: Corpus, share: float) -> Iterator[Sample]:
    """A sample gets a cache of its own, or each round would stream the whole corpus to the workers."""
    if share == 1:
        yield Sample(corpus.blocks, share, corpus.documents)
    else:
        with cached(corpus.pooled.map(lambda block: block.below(share))) as blocks:
            yield Sample(blocks, share, blocks.map(lambda block: len(block.sample_keys)).sum())
