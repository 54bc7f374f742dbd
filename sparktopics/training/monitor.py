"""Checking each EM round, and measuring the topics that it gives."""

import time
from dataclasses import dataclass

import numpy as np

from sparktopics.errors import SparkTopicsError
from sparktopics.progress import Round
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class Monitor:
    """The documents by which a training's progress is judged.

    Attributes:
        held_out: Documents that only the closing rounds train on. A tiny corpus spares none, so these are then its
            training documents. A refit has None, because its starting topics have seen the documents.
        min_training_key: The documents that are left out of training are those with a lower sample key.
        held_out_count: How many documents that leaves out.
        training_sample: Some of the training documents, by which a refit is judged.
    """

    held_out: DocumentCompletion | None = None
    min_training_key: float = 0.0
    held_out_count: int = 0
    training_sample: DocumentCompletion | None = None

    def check_documents(self, number: int, seen: int, available: int, is_closing: bool) -> None:
        """Check that round `number` has seen each of the `available` documents that was not held out.

        Raises:
            SparkTopicsError: It has seen more or fewer.
        """
        expected = available if is_closing else available - self.held_out_count
        if seen != expected:
            raise SparkTopicsError(
                f"Round {number} saw {seen:,} documents, but should have seen {expected:,}. Either Spark lost or "
                "repeated a task's output, or it read an input again that had changed."
            )

    def record(
        self, number: int, documents: int, topics: Topics, bound: float | None, began: float, is_closing: bool
    ) -> Round:
        """Measure the topics that a round gave, and return the round's record.

        Args:
            number: The round's number, from 1.
            documents: How many documents it saw.
            topics: What it gave.
            bound: Its variational bound, if the model has one.
            began: `time.perf_counter()` at its start.
            is_closing: A closing round trains on the held-out documents too, so its measures cannot be compared with
                those of other rounds, and are not recorded.

        Raises:
            SparkTopicsError: The topics or their perplexity are not finite.
        """
        perplexity = self.held_out.perplexity(topics) if self.held_out else None
        if not np.isfinite([perplexity or 0, topics.alpha.sum(), topics.tokens.sum()]).all():
            raise SparkTopicsError(f"Round {number} gave values that are not finite.")
        if is_closing:
            return Round(number, documents, None, _seconds_since(began))
        training_perplexity = self.training_sample.perplexity(topics) if self.training_sample else None
        return Round(number, documents, perplexity, _seconds_since(began), bound, training_perplexity)


def _seconds_since(began: float) -> float:
    return round(time.perf_counter() - began, 3)
