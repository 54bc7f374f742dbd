"""The corpus as cached sparse blocks."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark import RDD
from pyspark.sql import DataFrame

from sparktopics.corpus.summing import sum_partitions
from sparktopics.corpus.tokenising import TokenBlock, token_blocks
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR, Integers
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.workers import freeze_imports
from sparktopics.topics.vocabulary import Documents, Vocabulary
from sparktopics.topics.witnesses import TEXT_KEYS


class Block(NamedTuple):
    """Documents that have a known term, by ascending draw."""

    documents: Documents
    sample_keys: NDArray[np.float64]
    labels: NDArray[np.int32]  # places in the corpus's classes; -1 for none

    @property
    def text_keys(self) -> Integers:
        """As `text_key_of` gives them; the same for copies."""
        return (self.sample_keys * TEXT_KEYS).astype(np.int64)

    def take(self, rows: NDArray[Any]) -> "Block":
        return Block(self.documents.take(rows), self.sample_keys[rows], self.labels[rows])

    def below(self, bound: float) -> "Block":
        return self.take(np.arange(np.searchsorted(self.sample_keys, bound)))

    def rest_above(self, bound: float) -> "Block":
        """What `below` leaves, with its draws spread from 0 again."""
        rest = self.take(np.flatnonzero(self.sample_keys >= bound))
        return rest._replace(sample_keys=(rest.sample_keys - bound) / (1 - bound))

    def bags_between(self, low: float, high: float) -> CSR:
        return self.documents.bags.slice_rows(*np.searchsorted(self.sample_keys, [low, high]))


@dataclass(frozen=True)
class Corpus:
    blocks: RDD[Block]
    vocabulary: Vocabulary
    documents: int  # those with a known term, less the surplus copies
    nonzeros: int
    tokens: int
    classes: tuple[str, ...] = ()  # the expert labels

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
        return _collected(self.pooled.map(lambda block: block.below(share)))

    def labelled(self, documents: int) -> Block:
        """About so many of the documents that have a label, or all of them, on the driver."""
        blocks = self.pooled.map(lambda block: block.take(np.flatnonzero(block.labels >= 0)))
        share = documents / max(blocks.map(lambda block: len(block.sample_keys)).sum(), 1)
        return _collected(blocks.map(lambda block: block.below(share)))


def _collected(blocks: RDD[Block]) -> Block:
    documents, *columns = zip(*blocks.collect(), strict=True)
    whole = Block(Documents.stack(list(documents)), *map(np.concatenate, columns))
    return whole.take(np.argsort(whole.sample_keys, kind="stable"))


@contextmanager
def encoded(tokenised: DataFrame, vocabulary: Vocabulary, classes: tuple[str, ...] = ()) -> Iterator[Corpus]:
    """The corpus, cached for as long as the block of code runs."""
    with broadcast(tokenised.sparkSession.sparkContext, vocabulary) as shared:

        def encode(block: TokenBlock) -> Block:
            documents = shared.value.encode(block.tokens)
            freeze_imports()
            labels = np.full(len(block.sample_keys), -1, np.int32)
            if classes:
                labels = pc.index_in(block.keys["label"], pa.array(classes)).fill_null(-1).to_numpy()
            return Block(documents, block.sample_keys, labels).take(
                block.counted[documents.bags.row_lengths[block.counted] > 0]
            )

        with cached_corpus(token_blocks(tokenised).map(encode), vocabulary, classes) as corpus:
            yield corpus


@contextmanager
def cached_corpus(blocks: RDD[Block], vocabulary: Vocabulary, classes: tuple[str, ...] = ()) -> Iterator[Corpus]:
    with cached(blocks):
        (sizes,) = sum_partitions(blocks, lambda part: [_sizes(part)])
        documents, nonzeros, tokens = sizes.tolist()
        if not documents:
            raise InputError("There is no usable text: no document has a term that the model knows.")
        yield Corpus(blocks, vocabulary, documents, nonzeros, tokens, classes)


def _sizes(blocks: Iterable[Block]) -> NDArray[np.int64]:
    sizes = np.zeros(3, np.int64)
    for (bags, *_), *_ in blocks:
        sizes += bags.n_rows, len(bags.data), int(bags.row_sums().sum())
    return sizes
