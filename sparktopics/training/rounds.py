"""The EM loop: one round, and rounds until the model has settled."""

import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.summing import Sums
from sparktopics.errors import SparkTopicsError
from sparktopics.progress import Progress, Round, log
from sparktopics.topics import em, vb
from sparktopics.topics.algorithms import Method, Step, method_of
from sparktopics.topics.initialisation import FIRST_BLEND
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics
from sparktopics.topics.rounds import RoundParams
from sparktopics.training.checkpoint import Checkpoint, CheckpointStore
from sparktopics.training.passes import Chain, Sample
from sparktopics.training.schedule import has_settled

#: At least. The documents' state is far larger than the model, so with it checkpoints are ten times as far apart.
SECONDS_PER_CHECKPOINT = 3.0


@dataclass
class Training:
    """A model on its way."""

    topics: Topics
    held_out: DocumentCompletion | None  # a refit has none, as the present model has seen them
    low: float  # the held-out documents are those with lower draws
    held: int  # how many those are
    settings: Settings
    progress: Progress
    checkpoints: CheckpointStore | None
    history: list[Round] = field(default_factory=list)
    converged: bool = False
    watched: DocumentCompletion | None = None  # some of the training documents, by which a refit's progress is judged

    def __post_init__(self) -> None:
        self._checkpoint = self.checkpoints and self.checkpoints.read(like=self.topics)
        self._before_last = self.topics
        if self._checkpoint:
            log.info("Resuming from the checkpoint after round %d.", len(self._checkpoint.history))

    @property
    def method(self) -> Method:
        return method_of(self.topics.kind, len(self.topics), self.settings.training.effort)

    @property
    def resumed_after(self) -> int | None:
        return len(self._checkpoint.history) if self._checkpoint else None

    @property
    def facts(self) -> dict[str, Any]:
        """For the manifest."""
        resumed = len(self._checkpoint.history) if self._checkpoint else None
        return {
            "converged": self.converged,
            "history": [asdict(each) for each in self.history],
            "resumed_after": resumed,
        }

    def run_round(self, start: Topics, documents: Sample | Chain, rule: Step, is_closing: bool = False) -> None:
        if self._checkpoint and len(self.history) < len(self._checkpoint.history):
            self._replay(self._checkpoint, documents)
            return
        began, number = time.perf_counter(), len(self.history) + 1
        blend = FIRST_BLEND if self.held_out and not self.history else start.training_blend()
        salt = int(np.random.default_rng([self.settings.seed, number]).integers(2**62))
        sums = documents.expect(start, RoundParams(rule, blend, 0.0 if is_closing else self.low, salt))
        if (seen := int(sums[-1][0])) != (expected := documents.documents - (0 if is_closing else self.held)):
            raise SparkTopicsError(
                f"Round {number} saw {seen:,} documents, but should have seen {expected:,}. Either Spark lost or "
                "repeated a task's output, or it read an input again that had changed."
            )
        self.topics, bound = _maximise(start, sums, blend)

        perplexity = self.held_out.perplexity(self.topics) if self.held_out else None
        if not np.isfinite([perplexity or 0, self.topics.alpha.sum(), self.topics.tokens.sum()]).all():
            raise SparkTopicsError(f"Round {number} gave values that are not finite.")
        watched = self.watched.perplexity(self.topics) if self.watched and not is_closing else None
        record = Round(number, seen, perplexity, round(time.perf_counter() - began, 3), bound, watched)
        self.history.append(replace(record, perplexity=None, bound=None) if is_closing else record)
        if not is_closing:
            self._save_if_due(documents)
        self._before_last = self.topics
        self.progress.finished_round(self.history[-1])

    def _save_if_due(self, documents: Sample | Chain) -> None:
        checkpoints, latest = self.checkpoints, [self._before_last, self.topics]
        if isinstance(documents, Sample):
            if checkpoints and checkpoints.is_due(SECONDS_PER_CHECKPOINT):
                checkpoints.write(self.history, latest, None)
        elif checkpoints and (documents.is_long or checkpoints.is_due(10 * SECONDS_PER_CHECKPOINT)):
            documents.go_on_from(checkpoints.records(checkpoints.write(self.history, latest, documents.records())))
        elif documents.is_long:
            documents.go_on_from(None)

    def _replay(self, checkpoint: Checkpoint, documents: Sample | Chain) -> None:
        """The schedule reads only the history, and a round only the two models before it, so the others are skipped."""
        self.history.append(checkpoint.history[len(self.history)])
        if (left := len(checkpoint.history) - len(self.history)) < 2:
            self._before_last = self.topics = replace(checkpoint.latest[1 - left], kind=self.topics.kind)
        if not left and self.checkpoints and isinstance(documents, Chain):
            documents.go_on_from(self.checkpoints.records(checkpoint.records))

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
        self.topics = replace(self.topics, counts=counts.with_data(counts.data * factor))


def _maximise(topics: Topics, sums: Sums, blend: float) -> tuple[Topics, float | None]:
    """The next topics; and the variational bound, if the model has one."""
    if topics.kind != "lda-vb":
        return em.maximise(topics, em.Statistics(*sums)), None
    statistics = vb.Statistics(*sums)
    return vb.maximise(topics, statistics), vb.bound_of(topics, blend, statistics)
