"""The EM loop."""

import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from pyspark import RDD

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.errors import SparkTopicsError
from sparktopics.kernels.document import Rule
from sparktopics.model import em
from sparktopics.model.measures import Completion
from sparktopics.model.methods import Method, method_of
from sparktopics.model.start import FIRST_BLEND, start_topics
from sparktopics.model.topics import Topics
from sparktopics.progress import Progress, Round
from sparktopics.settings import Settings, TrainingSettings
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.summing import sum_partitions
from sparktopics.training.schedule import has_settled, held_out_count, sample_shares, start_share


class Sample(NamedTuple):
    """The documents of `blocks` with draws from `low` up to `high`."""

    blocks: RDD[Block]
    low: float
    high: float


@dataclass
class Training:
    """A model on its way."""

    method: Method
    topics: Topics
    held_out: Completion
    progress: Progress
    history: list[Round] = field(default_factory=list)
    converged: bool = False

    def run_round(self, start: Topics, sample: Sample, rule: Rule, is_closing: bool = False) -> None:
        began, (blocks, low, high) = time.perf_counter(), sample
        blend = start.training_blend() if self.history else FIRST_BLEND
        with broadcast(blocks.context, start) as shared:
            sums = sum_partitions(
                blocks, lambda part: em.expect((b.bags_between(low, high) for b in part), shared.value, rule, blend)
            )
        statistics = em.Statistics(*sums)
        self.topics = em.maximise(start, statistics)

        number, perplexity = len(self.history) + 1, self.held_out.perplexity(self.topics)
        if not (np.isfinite(perplexity) and np.isfinite(self.topics.alpha).all()):
            raise SparkTopicsError(f"Round {number} gave values that are not finite.")
        seconds = round(time.perf_counter() - began, 3)
        self.history.append(Round(number, int(statistics.documents[0]), None if is_closing else perplexity, seconds))
        self.progress.finished_round(self.history[-1])

    def settle(self, sample: Sample, rule: Rule, limits: TrainingSettings) -> None:
        """Rounds until held-out perplexity stops falling, or only the closing rounds are left."""
        method, first, start = self.method, len(self.history), self.topics
        judged_from, patience = (first, 1) if first else (method.warm_up, method.patience)
        self.converged = False
        while not self.converged and len(self.history) < limits.max_rounds - len(method.closing):
            former = self.topics
            self.run_round(start, sample, rule)
            has_direction = method.momentum and len(self.history) > first + 1
            start = em.extrapolate(former, self.topics, method.momentum) if has_direction else self.topics
            perplexities = [record.perplexity or 0 for record in self.history[judged_from:]]
            self.converged = has_settled(perplexities, limits.tolerance, patience)

    def rescale(self, tokens: float) -> None:
        """Counts must be on the scale of the documents that the next round sees."""
        counts, factor = self.topics.counts, tokens / max(self.topics.tokens.sum(), 1.0)
        self.topics = replace(self.topics, counts=counts.with_values(counts.values * factor))


def train(corpus: Corpus, count: int, settings: Settings, progress: Progress) -> Training:
    """Train on growing samples, each until held-out perplexity settles; then close on every document."""
    shares = sample_shares(corpus, count)
    documents, draws = corpus.sample(start_share(corpus, count))
    held = held_out_count(corpus, len(draws))
    low = float(draws[held]) if held else 0.0
    first = start_topics(
        settings.model, documents.take(np.arange(held, len(draws))), corpus.vocabulary, count, settings.seed
    )
    method = method_of(settings.model, count, settings.training.effort)
    training = Training(
        method, first, Completion.of(documents.bags.span(0, held or len(draws)), settings.seed), progress
    )

    for share in shares:
        rule = method.forming if share == shares[0] else method.refining
        with _blocks_below(corpus, share) as blocks:
            training.rescale(corpus.tokens * (share - low))
            training.settle(Sample(blocks, low, share), rule, settings.training)
    if not training.converged:
        progress.warn(f"Training had not settled after {settings.training.max_rounds} rounds (training.max_rounds).")
    training.rescale(corpus.tokens)
    for own_counts in method.closing[: settings.training.max_rounds]:
        closing = rule._replace(own_counts=own_counts, sparsity=method.forming.sparsity)
        training.run_round(training.topics, Sample(corpus.blocks, 0.0, 1.0), closing, is_closing=True)
    return training


def _blocks_below(corpus: Corpus, share: float) -> AbstractContextManager[RDD[Block]]:
    """A sample gets a cache of its own, or each round would stream the whole corpus to the workers."""
    if share == 1:
        return nullcontext(corpus.blocks)
    return cached(corpus.pooled.map(lambda block: block.below(share)))
