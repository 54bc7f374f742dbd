"""The corpus as cached blocks of sparse term counts, and the passes over it that other packages can ask for.

Each document has a *sample key*: a pseudo-random number in [0, 1) that follows from its text and the seed. The
documents with a key below s are a sample of about the share s, and each such sample contains the smaller ones.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark import RDD, SparkContext
from pyspark.sql import DataFrame

from sparktopics.corpus.stateful import StatefulCorpus
from sparktopics.corpus.summing import Sums, sum_partitions
from sparktopics.corpus.tokenising import TokenBlock, token_blocks
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR, Integers
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.workers import freeze_imports
from sparktopics.topics.rounds import PartitionState
from sparktopics.topics.vocabulary import Documents, Vocabulary
from sparktopics.topics.witnesses import TEXT_KEYS

Shared = TypeVar("Shared")


class Block(NamedTuple):
    """A batch of documents that each have a known term, by ascending sample key.

    Attributes:
        documents: Their term counts, lengths and languages.
        sample_keys: Each one's sample key.
        labels: Each one's expert label, as an index into `Corpus.classes`; -1 for none.
    """

    documents: Documents
    sample_keys: NDArray[np.float64]
    labels: NDArray[np.int32]

    @property
    def size(self) -> int:
        """The number of documents."""
        return len(self.sample_keys)

    @property
    def text_keys(self) -> Integers:
        """The hash of each text, as `corpus.partitioning` defines it. Copies have the same."""
        return (self.sample_keys * TEXT_KEYS).astype(np.int64)

    def take(self, rows: NDArray[Any]) -> "Block":
        """Return the documents with these indices."""
        return Block(self.documents.take(rows), self.sample_keys[rows], self.labels[rows])

    def below(self, key: float) -> "Block":
        """Return the documents whose sample key is below `key`."""
        return self.take(np.arange(np.searchsorted(self.sample_keys, key)))

    def rest_above(self, key: float) -> "Block":
        """Return the documents that `below(key)` leaves, with their sample keys spread over [0, 1) again."""
        rest = self.take(np.flatnonzero(self.sample_keys >= key))
        return rest._replace(sample_keys=(rest.sample_keys - key) / (1 - key))

    def labelled(self) -> "Block":
        """Return the documents that have an expert label."""
        return self.take(np.flatnonzero(self.labels >= 0))


@dataclass(frozen=True)
class Corpus:
    """The documents that a model is fitted to, cached on the executors.

    Attributes:
        blocks: The documents. Only this package works on the RDD; others call the methods.
        vocabulary: The terms that the blocks count.
        documents: How many there are: those with a known term, less the surplus copies.
        nonzeros: The number of distinct pairs of a document and a term.
        tokens: The number of uses of known terms.
        classes: The distinct expert labels.
    """

    blocks: RDD[Block]
    vocabulary: Vocabulary
    documents: int
    nonzeros: int
    tokens: int
    classes: tuple[str, ...] = ()

    @property
    def spark_context(self) -> SparkContext:
        """The context whose executors hold the documents."""
        return self.blocks.context

    @property
    def partition_count(self) -> int:
        """The number of partitions, which is the most tasks that a pass can have."""
        return self.blocks.getNumPartitions()

    @property
    def pooled(self) -> RDD[Block]:
        """The blocks in one partition per core, for work so light that a task's overhead would be most of it."""
        return self.blocks.coalesce(self.spark_context.defaultParallelism)

    def share_for(self, documents: int, nonzeros: int, min_documents: int = 0) -> float:
        """Return the share of the corpus to sample for about so many documents or non-zeros, whichever is less.

        The share is raised, if need be, to give about `min_documents`. It is at most 1.
        """
        share = max(min(documents / self.documents, nonzeros / self.nonzeros), min_documents / self.documents)
        return min(share, 1.0)

    def sample(self, share: float) -> Block:
        """Bring the documents with a sample key below `share` to the driver."""
        return _collect(self.pooled.map(lambda block: block.below(share)))

    def labelled(self, documents: int) -> Block:
        """Bring about so many of the documents that have an expert label to the driver; all, if there are fewer."""
        blocks = self.pooled.map(Block.labelled)
        share = documents / max(blocks.map(lambda block: block.size).sum(), 1)
        return _collect(blocks.map(lambda block: block.below(share)))

    def sum_blocks(self, summarise: Callable[[Iterable[Block]], Sums]) -> Sums:
        """Run `summarise` on each task's blocks, and return the total of its whole-number arrays."""
        return sum_partitions(self.blocks, summarise)

    def sum_blocks_with(self, summarise: Callable[[Iterable[Block], Shared], Sums], shared: Shared) -> Sums:
        """Do as `sum_blocks`, with `shared` broadcast for the one pass and given to `summarise` too."""
        with broadcast(self.spark_context, shared) as handle:
            return self.sum_blocks(lambda blocks: summarise(blocks, handle.value))

    @contextmanager
    def cached_sample(self, share: float) -> Iterator["Corpus"]:
        """Yield the documents with a sample key below `share`, as a corpus with a cache of its own.

        Without that cache, each pass over the sample would stream the whole corpus to the workers.
        """
        with cached(self.pooled.map(lambda block: block.below(share))) as blocks:
            sizes = blocks.map(lambda block: _sum_sizes([block])).fold(np.zeros(3, np.int64), np.add)
            documents, nonzeros, tokens = sizes.tolist()
            yield replace(self, blocks=blocks, documents=documents, nonzeros=nonzeros, tokens=tokens)

    def cached_rest(self, share: float) -> AbstractContextManager["Corpus"]:
        """Cache the documents that `sample(share)` leaves out, as a corpus with no classes, for a `with` block."""
        return cached_corpus(self.blocks.map(lambda block: block.rest_above(share)), self.vocabulary)

    @contextmanager
    def cached_map(self, change: Callable[[Block, Shared], Block], shared: Shared) -> Iterator["Corpus"]:
        """Yield the corpus with `change(block, shared)` cached in place of each block. `shared` is broadcast.

        The vocabulary and the sizes stay as they were, so the caller replaces those that `change` makes untrue.
        """
        with (
            broadcast(self.spark_context, shared) as handle,
            cached(self.blocks.map(lambda block: change(block, handle.value))) as blocks,
        ):
            yield replace(self, blocks=blocks)

    def with_state(self) -> AbstractContextManager[StatefulCorpus]:
        """Give the documents an empty state that training rounds can advance, for a `with` block."""
        return closing(StatefulCorpus(self.blocks.mapPartitions(join_blocks)))


def join_blocks(blocks: Iterable[Block]) -> list[PartitionState]:
    """Join a partition's blocks into one `PartitionState`, or none if there are no blocks.

    Where blocks begin and end depends on Spark's settings, and a sampler's results must not.
    """
    found = list(blocks)
    if not found:
        return []
    bags = CSR.stack([block.documents.bags for block in found])
    return [PartitionState(bags, np.concatenate([block.sample_keys for block in found]))]


def stack_blocks(blocks: list[Block]) -> Block:
    """Return the documents of one or more blocks as one block, by ascending sample key."""
    whole = Block(
        Documents.stack([block.documents for block in blocks]),
        np.concatenate([block.sample_keys for block in blocks]),
        np.concatenate([block.labels for block in blocks]),
    )
    return whole.take(np.argsort(whole.sample_keys, kind="stable"))


def _collect(blocks: RDD[Block]) -> Block:
    return stack_blocks(blocks.collect())


@contextmanager
def encoded(tokenised: DataFrame, vocabulary: Vocabulary, classes: tuple[str, ...] = ()) -> Iterator[Corpus]:
    """Count tokenised documents by the terms of a vocabulary.

    Args:
        tokenised: The blocks of tokens that `corpus.tokenising` made.
        vocabulary: The terms to count.
        classes: The distinct expert labels. If there are any, the documents must have been read with their labels.

    Yields:
        The corpus, which is cached until the `with` block ends.

    Raises:
        InputError: No document has a term of the vocabulary.
    """
    with broadcast(tokenised.sparkSession.sparkContext, vocabulary) as shared:

        def encode(block: TokenBlock) -> Block:
            documents = shared.value.encode(block.tokens)
            freeze_imports()
            labels = np.full(len(block.sample_keys), -1, np.int32)
            if classes:
                labels = pc.index_in(block.keys["label"], pa.array(classes)).fill_null(-1).to_numpy()
            has_terms = documents.bags.row_lengths[block.counted] > 0
            return Block(documents, block.sample_keys, labels).take(block.counted[has_terms])

        with cached_corpus(token_blocks(tokenised).map(encode), vocabulary, classes) as corpus:
            yield corpus


@contextmanager
def cached_corpus(blocks: RDD[Block], vocabulary: Vocabulary, classes: tuple[str, ...] = ()) -> Iterator[Corpus]:
    """Cache and measure `blocks`, and yield them as a corpus with this vocabulary and these expert labels.

    Raises:
        InputError: The blocks hold no document.
    """
    with cached(blocks):
        (sizes,) = sum_partitions(blocks, lambda part: [_sum_sizes(part)])
        documents, nonzeros, tokens = sizes.tolist()
        if not documents:
            raise InputError("There is no usable text: no document has a term that the model knows.")
        yield Corpus(blocks, vocabulary, documents, nonzeros, tokens, classes)


def _sum_sizes(blocks: Iterable[Block]) -> Integers:
    """Count the documents, the non-zeros and the tokens."""
    sizes = np.zeros(3, np.int64)
    for block in blocks:
        bags = block.documents.bags
        sizes += [bags.n_rows, len(bags.data), int(bags.row_sums().sum())]
    return sizes
