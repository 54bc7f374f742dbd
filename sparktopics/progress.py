"""Telling the user how a run is going, and timing its stages."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

log = logging.getLogger("sparktopics")


@dataclass(frozen=True)
class Round:
    number: int
    documents: int
    perplexity: float | None  # on held-out documents; the closing rounds train on those too, and have none
    seconds: float
    bound: float | None = None  # lda-vb's, per token; the closing rounds have other documents, and none
    training_perplexity: float | None = None  # a refit's, on a sample of the documents that it trains on

    def __str__(self) -> str:
        fit = "none held out" if self.perplexity is None else f"held-out perplexity {self.perplexity:.1f}"
        fit += "" if self.bound is None else f", bound {self.bound:.4f}"
        return f"round {self.number}: {self.documents:,} documents, {fit}, {self.seconds:.2f} s"


class Progress:
    """Writes a log line per stage and round. Subclasses show the same events in other ways."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.warnings: list[str] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.began(name)
        start = time.perf_counter()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)
        self.ended(name)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        log.warning(message)

    def began(self, stage: str) -> None:
        log.debug("%s: started", stage)

    def ended(self, stage: str) -> None:
        log.info("%s: done in %.1f s", stage, self.seconds[stage])

    def finished_round(self, record: Round) -> None:
        log.info("%s", record)
