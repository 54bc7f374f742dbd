"""The corpus as cached sparse blocks."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark import RDD
from pyspark.sql import DataFrame

from sparktopics.corpus.tokenising import TokenBlock
from sparktopics.errors import InputError
from sparktopics.kernels.sparse import Rows
from sparktopics.model.vocabulary import Documents, Vocabulary
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.summing import sum_partitions
from sparktopics.spark.workers import freeze_imports


class Block(NamedTuple):
    """Documents that have a known term, by ascending draw."""

    documents: Documents
    draws: NDArray[np.float64]

    def below(self, bound: float) -> "Block":
        rows = np.arange(np.searchsorted(self.draws, bound))
        return Block(self.documents.take(rows), self.draws[rows])

    def bags_between(self, low: float, high: float) -> Rows:
        return self.documents.bags.span(*np.searchsorted(self.draws, [low, high]))


@dataclass(frozen=True)
class Corpus:
    blocks: RDD[Block]
    vocabulary: Vocabulary
    documents: int  # those with a known term
    nonzeros: int
    tokens: int

    @property
    def pooled(self) -> RDD[Block]:
        """The blocks in one partition per core, for work so light that a task's overhead would be most of it."""
        return self.blocks.coalesce(self.blocks.context.defaultParallelism)

    def share_for(self, documents: int, nonzeros: int, least_documents: int = 0) -> float:
        """The bound on draws that gives about as many documents or non-zeros, whichever is less."""
        share = max(min(documents / self.documents, nonzeros / self.nonzeros), least_documents / self.documents)
        return min(share, 1.0)

    def sample(self, share: float) -> Block:
        """The documents with a draw below `share`, on the driver."""
        parts = self.pooled.map(lambda block: block.below(share)).collect()
        draws = np.concatenate([part.draws for part in parts])
        order = np.argsort(draws, kind="stable")
        return Block(Documents.stack([part.documents for part in parts]).take(order), draws[order])


@contextmanager
def encoded(tokenised: DataFrame, vocabulary: Vocabulary) -> Iterator[Corpus]:
    """The corpus, cached for as long as the block of code runs."""
    with broadcast(tokenised.sparkSession.sparkContext, vocabulary) as shared:

        def encode(row: tuple[bytes]) -> Block:
            block: TokenBlock = pickle.loads(row[0])
            documents = shared.value.encode(block.tokens)
            freeze_imports()
            usable = np.flatnonzero(documents.bags.sizes)
            return Block(documents.take(usable), block.draws[usable])

        with cached(tokenised.select("block").rdd.map(encode)) as blocks:
            (sizes,) = sum_partitions(blocks, lambda part: [_sizes(part)])
            if not sizes[0]:
                raise InputError("There is no usable text: no document has a term that the model knows.")
            yield Corpus(blocks, vocabulary, *sizes.tolist())


def _sizes(blocks: Iterable[Block]) -> NDArray[np.int64]:
    sizes = np.zeros(3, np.int64)
    for (bags, *_), _ in blocks:
        sizes += bags.height, len(bags.values), int(bags.sums().sum())
    return sizes
