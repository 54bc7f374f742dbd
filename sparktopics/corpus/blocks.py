"""The corpus as cached sparse blocks."""

import pickle
from collections.abc import Iterator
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

    def share_for(self, documents: int, nonzeros: int, least_documents: int = 0) -> float:
        """The bound on draws that gives about as many documents or non-zeros, whichever is less."""
        share = max(min(documents / self.documents, nonzeros / self.nonzeros), least_documents / self.documents)
        return min(share, 1.0)

    def sample(self, share: float) -> Block:
        """The documents with a draw below `share`, on the driver."""
        parts = self.blocks.coalesce(self.blocks.context.defaultParallelism).map(lambda b: b.below(share)).collect()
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
            usable = np.flatnonzero(documents.bags.sizes)
            return Block(documents.take(usable), block.draws[usable])

        with cached(tokenised.select("block").rdd.map(encode)) as blocks:
            sizes = blocks.coalesce(blocks.context.defaultParallelism).map(_sizes).fold(np.zeros(3, np.int64), np.add)
            if not sizes[0]:
                raise InputError("There is no usable text: no document has a term that the model knows.")
            yield Corpus(blocks, vocabulary, *sizes.tolist())


def _sizes(block: Block) -> NDArray[np.int64]:
    bags = block.documents.bags
    return np.array([bags.height, len(bags.values), bags.sums().sum()], np.int64)
