"""Tokenising a DataFrame in Arrow batches, each of which becomes a `TokenBlock`.

Only the first few copies of a text are *counted*: the rest shape neither the vocabulary nor the model, but are still
placed. A *term* is a stem or lemma, and its *words* are the forms in which the corpus writes it. Sample keys are
defined in `partitioning`.
"""

import math
import pickle
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import RDD
from pyspark.sql import DataFrame

from sparktopics.kernels.csr import Integers
from sparktopics.kernels.rng import STRIDE
from sparktopics.spark.workers import freeze_imports
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import Tokens, tokens_from_lists


@dataclass(frozen=True)
class TokenisingConstants:
    """How many copies of a text count, how large a batch is, and how large the driver's sample of tokens is."""

    #: How many copies of a text are counted, unless min_df is higher. More respects real repetition, but lets one
    #: much-copied text take a topic.
    max_copies: int = 5
    #: About the most input in a batch. Larger means fewer blocks, but tokenising takes many times this much memory.
    batch_bytes: int = 20_000_000
    #: About the most documents in the sample. More show rarer boilerplate, but take the driver's time and memory.
    sample_documents: int = 10_000
    #: About the most tokens in the sample, with the same trade.
    sample_tokens: int = 1_000_000
    #: About the fewest documents in the sample, however long they are. More are more representative, but take memory.
    min_sample_documents: int = 50


TOKENISING = TokenisingConstants()

_TOKENISED_SCHEMA = (
    "block binary, documents long, tokens long, digest long, "
    "words array<struct<term: string, display: string, documents: long, tokens: long>>"
)
#: Sample keys are multiples of 2**-48, so a float64 has room for 31 steps of 2**-53 between one and the next.
_COPY_STEP = 2.0**-53
_MAX_COPY_STEPS = 31


class TokenBlock(NamedTuple):
    """A batch of D tokenised documents, in ascending order of sample key.

    Attributes:
        keys: Every column but the content and the sample key: `doc_id`, `content_hash`, and any labels and titles.
        sample_keys: Shape (D,), as `CopyCounter.count` gives them.
        tokens: The documents' tokens.
        counted: The indices of the counted documents.
    """

    keys: pa.RecordBatch
    sample_keys: NDArray[np.float64]
    tokens: Tokens
    counted: Integers


class CopyCounter:
    """Counts the copies of each text in one partition, across its batches, and lets the first `max_copies` count.

    The partition must be sorted by sample key, so that copies stand together.
    """

    def __init__(self, max_copies: int = TOKENISING.max_copies) -> None:
        self._max_copies = max_copies
        self._last_key = -1.0
        self._copies_of_last = 0

    def count(self, sample_keys: NDArray[np.float64]) -> tuple[NDArray[np.float64], Integers]:
        """Take in the `sample_keys` of the partition's next batch, which must not be empty.

        Returns:
            The keys, with each copy's raised very slightly so that it gets random numbers of its own; and the indices
            of the counted documents.
        """
        earlier_copies = np.arange(len(sample_keys)) - np.searchsorted(sample_keys, sample_keys)
        earlier_copies[sample_keys == self._last_key] += self._copies_of_last
        self._last_key = sample_keys[-1]
        self._copies_of_last = earlier_copies[-1] + 1
        distinct_keys = sample_keys + np.minimum(earlier_copies, _MAX_COPY_STEPS) * _COPY_STEP
        return distinct_keys, np.flatnonzero(earlier_copies < self._max_copies)


def split_large_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Cut `batches` to about `TOKENISING.batch_bytes`, and drop empty ones. Spark cuts by rows, which may be books."""
    max_bytes = TOKENISING.batch_bytes
    for batch in batches:
        rows = math.ceil(len(batch) * max_bytes / max(batch.nbytes, max_bytes)) or 1
        yield from (batch.slice(first, rows) for first in range(0, len(batch), rows))


def tokenise_batch(batch: pa.RecordBatch, analyser: Analyser | None) -> Tokens:
    """Tokenise a batch's `content`: texts with the `analyser` or, if that is None, lists of tokens as they are."""
    return analyser.analyse(batch["content"]) if analyser else tokens_from_lists(batch["content"])


def tokenise(partitioned: DataFrame, analyser: Analyser | None, max_copies: int = TOKENISING.max_copies) -> DataFrame:
    """Tokenise documents, lazily.

    Args:
        partitioned: The rows that `partition_documents` gives.
        analyser: Turns texts into terms. None if the content is lists of tokens.
        max_copies: How many copies of a text are counted.

    Returns:
        A row for each batch. `block` is a pickled `TokenBlock`. `documents`, `tokens` and `words` are counts over its
        counted documents. The sum of `digest` over all rows identifies the corpus's texts and labels.
    """
    # Workers import this module, and have no other use for the settings' pydantic, which `partitioning` loads.
    from sparktopics.corpus.partitioning import SAMPLE_KEY

    def tokenise_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        copies = CopyCounter(max_copies)
        for batch in split_large_batches(batches):
            tokens = tokenise_batch(batch, analyser)
            sample_keys, counted = copies.count(batch[SAMPLE_KEY].to_numpy())
            freeze_imports()
            yield _block_row(TokenBlock(batch.drop_columns(["content", SAMPLE_KEY]), sample_keys, tokens, counted))

    return partitioned.mapInArrow(tokenise_partition, _TOKENISED_SCHEMA)


def _block_row(block: TokenBlock) -> pa.RecordBatch:
    """Return the one row of `tokenise`'s result that stands for `block`."""
    are_all_counted = len(block.counted) == len(block.sample_keys)
    words = _word_counts(block.tokens if are_all_counted else block.tokens.take(block.counted))
    columns = {
        "block": pa.array([pickle.dumps(block, pickle.HIGHEST_PROTOCOL)], pa.binary()),
        "documents": pa.array([len(block.counted)]),
        "tokens": pa.array([block.tokens.lengths[block.counted].sum()]),
        "digest": pa.array([_digest(block.keys)]),
        "words": pa.ListArray.from_arrays([0, len(words)], words),
    }
    return pa.record_batch(columns)


def _word_counts(tokens: Tokens) -> pa.StructArray:
    """Return a row for each word. A term's document count stands with its first word only, so that sums are right."""
    bags = tokens.term_counts()
    _, first_words = np.unique(tokens.word_terms, return_index=True)
    documents = np.zeros(len(tokens.word_terms), np.int64)
    documents[first_words] = np.bincount(bags.indices, minlength=len(tokens.terms))
    columns = {
        "term": pa.array(tokens.terms, pa.string()).take(tokens.word_terms),
        "display": pa.array(tokens.displays, pa.string()),
        "documents": documents,
        "tokens": np.bincount(tokens.words, minlength=len(tokens.word_terms)),
    }
    return pa.StructArray.from_arrays(columns.values(), list(columns))


def _digest(keys: pa.RecordBatch) -> int:
    """Sum a hash of each text with its label, so that the corpus's total is the same in any order and any batches."""
    hashes = keys["content_hash"].to_numpy().view(np.uint64)
    if "label" in keys.schema.names:
        labels = keys["label"].fill_null("").dictionary_encode()
        codes = np.array([zlib.crc32(label.encode()) for label in labels.dictionary.to_pylist()], np.uint64)
        hashes = (hashes + codes[labels.indices.to_numpy()] * STRIDE) * (hashes | np.uint64(1))
    return int((hashes >> np.uint64(34)).sum())  # 30 bits each, so that the total stays far below 2**63


def token_blocks(tokenised: DataFrame) -> RDD[TokenBlock]:
    """Return the blocks in `tokenise`'s result, unpickled."""
    return tokenised.select("block").rdd.map(lambda row: pickle.loads(row[0]))


def sample_tokens(tokenised: DataFrame, documents: int, tokens: int) -> Tokens:
    """Bring the tokens of a sample of the counted documents to the driver, in order of sample key.

    Args:
        tokenised: The result of `tokenise`.
        documents: The sum of its `documents`.
        tokens: The sum of its `tokens`.
    """
    affordable_share = min(TOKENISING.sample_documents / documents, TOKENISING.sample_tokens / max(tokens, 1))
    share = max(affordable_share, TOKENISING.min_sample_documents / documents)

    def sample_block(block: TokenBlock) -> tuple[NDArray[np.float64], Tokens]:
        rows = block.counted[block.sample_keys[block.counted] < share]
        return block.sample_keys[rows], block.tokens.take(rows)

    pooled = tokenised.coalesce(tokenised.sparkSession.sparkContext.defaultParallelism)
    sample_keys, parts = zip(*token_blocks(pooled).map(sample_block).collect(), strict=True)
    return Tokens.stack(parts).take(np.argsort(np.concatenate(sample_keys), kind="stable"))
