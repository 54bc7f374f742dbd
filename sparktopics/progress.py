"""Telling the user how a run is going, and timing its stages."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

log = logging.getLogger("sparktopics")


@dataclass(frozen=True)
class Round:
    """The record of one round of training: a pass over the documents, and an update of the topics.

    Attributes:
        number: Its position in the training run, from 1.
        documents: How many documents it trained on.
        perplexity: The fit to the held-out documents; lower is better. None in the closing rounds, which train on
            those documents too.
        seconds: How long it took.
        bound: The variational bound per token, for lda-vb only. None in the closing rounds, whose documents differ.
        training_perplexity: In a refit only, the fit to a sample of the documents that it trains on.
    """

    number: int
    documents: int
    perplexity: float | None
    seconds: float
    bound: float | None = None
    training_perplexity: float | None = None

    def __str__(self) -> str:
        fit = "none held out" if self.perplexity is None else f"held-out perplexity {self.perplexity:.1f}"
        if self.bound is not None:
            fit += f", bound {self.bound:.4f}"
        return f"round {self.number}: {self.documents:,} documents, {fit}, {self.seconds:.2f} s"


class Progress:
    """Receives the events of a run, and writes a log line for each.

    Subclasses show the same events in other ways, by overriding `began`, `ended` and `finished_round`.

    Attributes:
        seconds: The time spent in each finished stage, by name.
        warnings: The warnings so far, in order.
    """

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.warnings: list[str] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Announce and time the block as the stage `name`. Repeats add up, and a block that raises is not counted."""
        self.began(name)
        start = time.perf_counter()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)
        self.ended(name)

    def warn(self, message: str) -> None:
        """Log a warning, and keep it in `warnings`."""
        self.warnings.append(message)
        log.warning(message)

    def began(self, stage: str) -> None:
        """Show that a stage has started."""
        log.debug("%s: started", stage)

    def ended(self, stage: str) -> None:
        """Show that a stage has finished. Its time is in `seconds` by now."""
        log.info("%s: done in %.1f s", stage, self.seconds[stage])

    def finished_round(self, record: Round) -> None:
        """Show that a round of training has finished."""
        log.info("%s", record)
