"""A round's pass over the documents: broadcast the topics, run the E-step on each partition, and add up."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import filterfalse
from typing import Any, NamedTuple, Self

import numpy as np
from pyspark import RDD

from sparktopics.corpus.blocks import Block
from sparktopics.corpus.summing import Sums, added, sum_partitions
from sparktopics.kernels.csr import CSR
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.workers import freeze_imports
from sparktopics.topics import em
from sparktopics.topics.model import Topics
from sparktopics.topics.rounds import PartitionState, RoundParams

#: A lost executor's documents are brought back by replaying at most this many rounds.
ROUNDS_PER_CHECKPOINT = 16


class Sample(NamedTuple):
    """Documents that remember nothing: those of `blocks` with draws below `high`."""

    blocks: RDD[Block]
    high: float
    documents: int  # how many those are

    def expect(self, topics: Topics, turn: RoundParams) -> Sums:
        blocks, high, _ = self
        with broadcast(blocks.context, topics) as shared:
            return sum_partitions(
                blocks,
                lambda part: em.expect(
                    (b.bags_between(turn.low, high) for b in part), shared.value, turn.rule, turn.blend
                ),
            )


class Chain:
    """Documents with a state, which is a new RDD each round. Nothing is changed in place, so a task may run twice."""

    def __init__(
        self,
        blocks: RDD[Block],
        documents: int,
        advance: Callable[[Iterable[PartitionState], Topics, RoundParams], Iterator[Any]],
    ) -> None:
        self.documents, self._advance = documents, advance
        self._rounds = 0  # since the lineage was cut
        self._items: RDD[Any] = blocks.mapPartitions(_as_part)  # parts, and the last round's statistics
        self._cache, self._lineage = ExitStack(), ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lineage:
            self._cache.close()

    def expect(self, topics: Topics, turn: RoundParams) -> Sums:
        self._rounds += 1
        context, advance = self._items.context, self._advance
        # It stays on the executors for a replay: one that has unpersisted a Python broadcast cannot fetch it again.
        shared = self._lineage.enter_context(broadcast(context, topics))

        def step(items: Iterable[Any]) -> Iterator[Any]:
            yield from advance(filter(_is_part, items), shared.value, turn)
            freeze_imports()

        pooled = self._items.coalesce(context.defaultParallelism)
        former, self._cache = self._cache, ExitStack()
        with former:
            self._items = self._cache.enter_context(cached(pooled.mapPartitions(step)))
        # With fewer cores than a moment ago, one task gets several partitions' statistics.
        return sum_partitions(self._items, lambda items: added(filterfalse(_is_part, items)))

    @property
    def is_long(self) -> bool:
        return self._rounds >= ROUNDS_PER_CHECKPOINT

    def records(self) -> RDD[bytes]:
        return self._items.filter(_is_part).map(_packed)

    def go_on_from(self, records: RDD[bytes] | None) -> None:
        """Cut the lineage. With no saved records the state stays on the executors, and losing one ends the run."""
        former, self._lineage, self._rounds = self._lineage, ExitStack(), 0
        with former:
            if records is not None:
                self._items = records.map(_unpacked)
            else:
                (parts := self._items.filter(_is_part)).localCheckpoint()
                self._items = self._lineage.enter_context(cached(parts))


def _as_part(blocks: Iterable[Block]) -> list[PartitionState]:
    """Batches depend on Spark's settings, so a part is a whole partition."""
    if not (found := list(blocks)):
        return []
    return [
        PartitionState(CSR.stack([b.documents.bags for b in found]), np.concatenate([b.sample_keys for b in found]))
    ]


def _is_part(item: Any) -> bool:
    return isinstance(item, PartitionState)


def _packed(part: PartitionState) -> bytes:
    np.savez(file := io.BytesIO(), *part.bags, part.sample_keys, *part.state)
    return file.getvalue()


def _unpacked(record: bytes) -> PartitionState:
    starts, columns, values, draws, *state = np.load(io.BytesIO(record)).values()
    return PartitionState(CSR(starts, columns, values), draws, tuple(state))
