"""The EM loop."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sparktopics.corpus.blocks import Corpus
from sparktopics.errors import SparkTopicsError
from sparktopics.model import em, gibbs, variational
from sparktopics.model.measures import Completion
from sparktopics.model.methods import Method, Step, method_of
from sparktopics.model.parts import Turn
from sparktopics.model.start import FIRST_BLEND, start_topics
from sparktopics.model.topics import Topics
from sparktopics.progress import Progress, Round, log
from sparktopics.settings import Settings
from sparktopics.spark.scopes import cached
from sparktopics.spark.summing import Sums
from sparktopics.training.journal import Checkpoint, Journal
from sparktopics.training.passes import Chain, Sample
from sparktopics.training.schedule import check_size, has_settled, held_out_count, sample_shares, start_share
from sparktopics.training.seeds import seeds_of

#: The E-steps that keep a state for each document.
_WITH_STATE = {"lda-vb": variational.advance, "lda-gibbs": gibbs.advance}
#: At least. The documents' state is far larger than the model, so with it checkpoints are ten times as far apart.
SECONDS_PER_CHECKPOINT = 3.0
_MOST_REFIT_ROUNDS = 12
#: On a larger corpus a chain from clusters takes too many sweeps, so it starts from the topics that `lda` forms.
_MOST_TOKENS_UNFORMED = 1_000_000


@dataclass
class Training:
    """A model on its way."""

    topics: Topics
    held_out: Completion | None  # a refit has none, as the present model has seen them
    low: float  # the held-out documents are those with lower draws
    settings: Settings
    progress: Progress
    journal: Journal | None
    history: list[Round] = field(default_factory=list)
    converged: bool = False

    def __post_init__(self) -> None:
        self._checkpoint = self.journal and self.journal.read(like=self.topics)
        self._before_last = self.topics
        if self._checkpoint:
            log.info("Resuming from the checkpoint after round %d.", len(self._checkpoint.history))

    @property
    def method(self) -> Method:
        return method_of(self.topics.kind, len(self.topics), self.settings.training.effort)

    @property
    def facts(self) -> dict[str, Any]:
        """For the manifest."""
        resumed = len(self._checkpoint.history) if self._checkpoint else None
        return {
            "converged": self.converged,
            "history": [each._asdict() for each in self.history],
            "resumed_after": resumed,
        }

    def run_round(self, start: Topics, documents: Sample | Chain, rule: Step, is_closing: bool = False) -> None:
        if self._checkpoint and len(self.history) < len(self._checkpoint.history):
            self._replay(self._checkpoint, documents)
            return
        began, number = time.perf_counter(), len(self.history) + 1
        blend = FIRST_BLEND if self.held_out and not self.history else start.training_blend()
        salt = int(np.random.default_rng([self.settings.seed, number]).integers(2**62))
        sums = documents.expect(start, Turn(rule, blend, 0.0 if is_closing else self.low, salt))
        self.topics, bound = _maximise(start, sums, blend)

        perplexity = self.held_out.perplexity(self.topics) if self.held_out else None
        if not np.isfinite([perplexity or 0, self.topics.alpha.sum(), self.topics.tokens.sum()]).all():
            raise SparkTopicsError(f"Round {number} gave values that are not finite.")
        record = Round(number, int(sums[-1][0]), perplexity, round(time.perf_counter() - began, 3), bound)
        self.history.append(record._replace(perplexity=None, bound=None) if is_closing else record)
        if not is_closing:
            self._save_if_due(documents)
        self._before_last = self.topics
        self.progress.finished_round(self.history[-1])

    def _save_if_due(self, documents: Sample | Chain) -> None:
        journal, latest = self.journal, [self._before_last, self.topics]
        if isinstance(documents, Sample):
            if journal and journal.is_due(SECONDS_PER_CHECKPOINT):
                journal.write(self.history, latest, None)
        elif journal and (documents.is_long or journal.is_due(10 * SECONDS_PER_CHECKPOINT)):
            documents.go_on_from(journal.records(journal.write(self.history, latest, documents.records())))
        elif documents.is_long:
            documents.go_on_from(None)

    def _replay(self, checkpoint: Checkpoint, documents: Sample | Chain) -> None:
        """The schedule reads only the history, and a round only the two models before it, so the others are skipped."""
        self.history.append(checkpoint.history[len(self.history)])
        if (left := len(checkpoint.history) - len(self.history)) < 2:
            self._before_last = self.topics = replace(checkpoint.latest[1 - left], kind=self.topics.kind)
        if not left and self.journal and isinstance(documents, Chain):
            documents.go_on_from(self.journal.records(checkpoint.records))

    def settle(self, documents: Sample | Chain, rule: Step, is_forming: bool = True) -> None:
        """Rounds until held-out perplexity stops falling, or only the closing rounds are left."""
        method, limits, first, start = self.method, self.settings.training, len(self.history), self.topics
        judged_from, patience = (first + method.warm_up, method.patience) if is_forming else (first, 1)
        self.converged = False
        while not self.converged and len(self.history) < limits.max_rounds - len(method.closing):
            former = self.topics
            self.run_round(start, documents, rule)
            has_direction = method.momentum and len(self.history) > first + 1
            start = em.extrapolate(former, self.topics, method.momentum) if has_direction else self.topics
            perplexities = [record.perplexity or 0 for record in self.history[judged_from:]]
            self.converged = has_settled(perplexities, limits.tolerance, patience)

    def close(self, documents: Sample | Chain, rule: Step) -> None:
        """The last rounds, which take in the held-out documents too."""
        for changes in self.method.closing[: self.settings.training.max_rounds]:
            self.run_round(self.topics, documents, rule._replace(**changes), is_closing=True)

    def rescale(self, tokens: float) -> None:
        """Counts must be on the scale of the documents that the next round sees."""
        counts, factor = self.topics.counts, tokens / max(self.topics.tokens.sum(), 1.0)
        self.topics = replace(self.topics, counts=counts.with_values(counts.values * factor))


def _maximise(topics: Topics, sums: Sums, blend: float) -> tuple[Topics, float | None]:
    """The next topics; and the variational bound, if the model has one."""
    if topics.kind != "lda-vb":
        return em.maximise(topics, em.Statistics(*sums)), None
    statistics = variational.Statistics(*sums)
    return variational.maximise(topics, statistics), variational.bound_of(topics, blend, statistics)


def train(
    corpus: Corpus, count: int, settings: Settings, progress: Progress, journal: Journal | None = None
) -> Training:
    """Rounds until held-out perplexity settles, on growing samples if the model has no state; then the closing ones."""
    check_size(corpus, count, settings.model)
    training = _begin(corpus, count, settings, progress, journal)
    if settings.model == "lda-gibbs" and corpus.tokens > _MOST_TOKENS_UNFORMED:
        training.topics = replace(training.topics, kind="lda")
        _grow(training, corpus)
        training.topics = replace(training.topics, kind=settings.model)
    if advance := _WITH_STATE.get(settings.model):
        with Chain(corpus.blocks, advance) as chain:
            training.rescale(corpus.tokens * (1 - training.low))
            training.settle(chain, training.method.forming)
            training.close(chain, training.method.forming)
    else:
        rule = _grow(training, corpus)
        training.rescale(corpus.tokens)
        training.close(Sample(corpus.blocks, 1.0), rule)
    if not training.converged:
        progress.warn(f"Training had not settled after {settings.training.max_rounds} rounds (training.max_rounds).")
    return training


def refit(
    corpus: Corpus, start: Topics, moved: float, settings: Settings, progress: Progress, journal: Journal | None = None
) -> Training:
    """A few rounds on every document, from topics that have formed: more, the larger the share that has `moved`."""
    check_size(corpus, len(start), settings.model)
    training = Training(start, None, 0.0, settings, progress, journal, converged=True)
    advance, method = _WITH_STATE.get(settings.model), training.method
    rounds = min(math.ceil(_MOST_REFIT_ROUNDS * min(2 * moved, 1)), settings.training.max_rounds - len(method.closing))
    training.rescale(corpus.tokens)
    with Chain(corpus.blocks, advance) if advance else nullcontext(Sample(corpus.blocks, 1.0)) as documents:
        rule = method.refining if len(sample_shares(corpus, len(start))) > 1 else method.forming
        for _ in range(rounds):
            training.run_round(training.topics, documents, rule if advance else rule._replace(**method.closing[0]))
        training.close(documents, rule)
    return training


def _grow(training: Training, corpus: Corpus) -> Step:
    """Settle on each of the growing samples in turn. Returns the last rule."""
    for number, share in enumerate(sample_shares(corpus, len(training.topics))):
        rule = training.method.refining if number else training.method.forming
        with _sample_of(corpus, share) as sample:
            training.rescale(corpus.tokens * (share - training.low))
            training.settle(sample, rule, is_forming=not number)
    return rule


def _begin(corpus: Corpus, count: int, settings: Settings, progress: Progress, journal: Journal | None) -> Training:
    share = start_share(corpus, count)
    sample = corpus.sample(share)
    size, held = len(sample.draws), held_out_count(corpus, len(sample.draws))
    rest = sample.take(np.arange(held, size))
    seeds = seeds_of(corpus, rest, progress)
    first = start_topics(settings.model, rest.documents, corpus.vocabulary, count, settings.seed, seeds)
    held_out = Completion.of(sample.documents.bags.span(0, held or size), settings.seed)
    return Training(first, held_out, float(sample.draws[held]) if held else 0.0, settings, progress, journal)


@contextmanager
def _sample_of(corpus: Corpus, share: float) -> Iterator[Sample]:
    """A sample gets a cache of its own, or each round would stream the whole corpus to the workers."""
    if share == 1:
        yield Sample(corpus.blocks, share)
    else:
        with cached(corpus.pooled.map(lambda block: block.below(share))) as blocks:
            yield Sample(blocks, share)
