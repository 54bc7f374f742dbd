"""The EM loop."""

import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import numpy as np
from pyspark import RDD

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.errors import SparkTopicsError
from sparktopics.model import em
from sparktopics.model.measures import Completion
from sparktopics.model.start import FIRST_BLEND, start_topics
from sparktopics.model.topics import Topics
from sparktopics.progress import Progress, Round
from sparktopics.settings import Settings
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.summing import sum_partitions
from sparktopics.training.schedule import has_settled, sample_shares

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.05, 1_000
#: With fewer, none are held out: the fit is judged on training documents.
_LEAST_HELD_OUT = 10


@dataclass
class Training:
    """A model on its way. `ahead` is where the next round starts from."""

    topics: Topics
    ahead: Topics
    held_out: Completion
    progress: Progress
    history: list[Round] = field(default_factory=list)
    converged: bool = False

    def run_round(self, blocks: RDD[Block], low: float, high: float, is_last: bool = False) -> None:
        """One round on the documents with draws from `low` to `high`."""
        began, blend = time.perf_counter(), self.ahead.method.blend if self.history else FIRST_BLEND
        with broadcast(blocks.context, self.ahead) as shared:
            sums = sum_partitions(
                blocks, lambda part: em.expect((block.bags_between(low, high) for block in part), shared.value, blend)
            )
        statistics = em.Statistics(*sums)
        latest = em.maximise(self.ahead, statistics)
        perplexity = self.held_out.perplexity(latest)
        if not (np.isfinite(perplexity) and np.isfinite(latest.alpha).all()):
            raise SparkTopicsError(f"Round {len(self.history) + 1} gave values that are not finite.")
        documents = int(statistics.documents[0])
        is_same_sample = bool(self.history) and self.history[-1].documents == documents
        self.topics, self.ahead = latest, em.extrapolate(self.topics, latest) if is_same_sample else latest
        seconds = round(time.perf_counter() - began, 3)
        self.history.append(Round(len(self.history) + 1, documents, None if is_last else perplexity, seconds))
        self.progress.finished_round(self.history[-1])

    def run_until_settled(self, blocks: RDD[Block], low: float, high: float, tolerance: float, last_round: int) -> None:
        first, self.converged = len(self.history), False
        patience = 1 if first else self.topics.method.patience
        while not self.converged and len(self.history) < last_round:
            self.run_round(blocks, low, high)
            perplexities = [record.perplexity or 0 for record in self.history[first:]]
            self.converged = has_settled(perplexities, tolerance * (5 if first else 1), patience)

    def rescale(self, tokens: float) -> None:
        """Counts must be on the scale of the documents that the next round sees."""
        counts = self.topics.counts
        factor = tokens / max(self.topics.tokens.sum(), 1.0)
        self.topics = self.ahead = replace(self.topics, counts=counts.with_values(counts.values * factor))


def train(corpus: Corpus, count: int, settings: Settings, progress: Progress) -> Training:
    """Train on growing samples, each until held-out perplexity settles; then once on every document."""
    shares = sample_shares(corpus, count)
    sample = corpus.sample(min(shares[0], corpus.share_for(max(20_000, 20 * count), 3_000_000, 5 * count + 100)))
    size = sample.documents.bags.height
    held = min(int(_HELD_OUT_SHARE * corpus.documents), _MOST_HELD_OUT, size // 10)
    held = held if held >= _LEAST_HELD_OUT else 0
    low = sample.draws[held] if held else 0.0

    first = start_topics(
        settings.model, sample.documents.take(np.arange(held, size)), corpus.vocabulary, count, settings.seed
    )
    training = Training(
        first, first, Completion.of(sample.documents.bags.span(0, held or size), settings.seed), progress
    )
    for share in shares:
        with ExitStack() as scope:
            blocks = corpus.blocks
            if share < 1:
                blocks = scope.enter_context(cached(blocks.map(lambda block, bound=share: block.below(bound))))  # type: ignore[misc]
            training.rescale(corpus.tokens * (share - low))
            training.run_until_settled(
                blocks, low, share, settings.training.tolerance, settings.training.max_rounds - 1
            )
    if not training.converged:
        progress.warn(
            f"Training was still improving after {settings.training.max_rounds} rounds (training.max_rounds)."
        )
    training.rescale(corpus.tokens)
    training.run_round(corpus.blocks, 0.0, 1.0, is_last=True)
    return training
