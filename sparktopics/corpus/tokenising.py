"""Tokenising a DataFrame in Arrow batches."""

import math
import pickle
import zlib
from collections.abc import Iterable, Iterator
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

_WORDS = "array<struct<term: string, display: string, documents: long, tokens: long>>"
#: Further copies of a text shape neither the vocabulary nor the model, unless min_df is higher.
MOST_COPIES = 5
_BATCH_BYTES = 20_000_000


class TokenBlock(NamedTuple):
    keys: pa.RecordBatch  # doc_id, content_hash, and any labels
    sample_keys: NDArray[np.float64]
    tokens: Tokens
    counted: Integers  # the rows that are not one copy too many


class Copies:
    """Follows a partition's draws, which are sorted, from batch to batch."""

    def __init__(self, most: int = MOST_COPIES) -> None:
        self._most, self._last_draw, self._copies_of_last = most, -1.0, 0

    def among(self, draws: NDArray[np.float64]) -> tuple[NDArray[np.float64], Integers]:
        """The draws, a copy's moved by a hair so that it gets random numbers of its own; and the rows that count."""
        earlier = (
            np.arange(len(draws)) - np.searchsorted(draws, draws) + self._copies_of_last * (draws == self._last_draw)
        )
        self._last_draw, self._copies_of_last = draws[-1], earlier[-1] + 1
        return draws + np.minimum(earlier, 31) * 2.0**-53, np.flatnonzero(earlier < self._most)


def bounded(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Spark cuts batches by rows, which may be books, and tokenising takes many times a batch's size."""
    for batch in batches:
        step = math.ceil(len(batch) * _BATCH_BYTES / max(batch.nbytes, _BATCH_BYTES)) or 1
        yield from (batch.slice(first, step) for first in range(0, len(batch), step))


def tokens_of(batch: pa.RecordBatch, analyser: Analyser | None) -> Tokens:
    return analyser.analyse(batch["content"]) if analyser else tokens_from_lists(batch["content"])


def tokenise(spread: DataFrame, analyser: Analyser | None, most_copies: int = MOST_COPIES) -> DataFrame:
    """A row per batch: a pickled `block`; its counts of `documents`, `tokens` and `words`; and a `digest`."""

    def blocks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        copies = Copies(most_copies)
        for batch in bounded(batches):
            tokens, (draws, counted) = tokens_of(batch, analyser), copies.among(batch["draw"].to_numpy())
            freeze_imports()
            block = TokenBlock(batch.drop_columns(["content", "draw"]), draws, tokens, counted)
            words = _word_counts(tokens if len(counted) == len(draws) else tokens.take(counted))
            payload = pa.array([pickle.dumps(block, pickle.HIGHEST_PROTOCOL)], pa.binary())
            sizes = pa.array([len(counted)]), pa.array([tokens.lengths[counted].sum()]), pa.array([_digest(batch)])
            columns = [payload, *sizes, pa.ListArray.from_arrays([0, len(words)], words)]
            yield pa.record_batch(columns, ["block", "documents", "tokens", "digest", "words"])

    return spread.mapInArrow(blocks, f"block binary, documents long, tokens long, digest long, words {_WORDS}")


def _digest(batch: pa.RecordBatch) -> int:
    """A sum over the texts and their labels, whatever their order and batches. It stays far below 2**63."""
    hashes = batch["content_hash"].to_numpy().view(np.uint64)
    if "label" in batch.schema.names:
        labels = batch["label"].fill_null("").dictionary_encode()
        codes = np.array([zlib.crc32(label.encode()) for label in labels.dictionary.to_pylist()], np.uint64)
        hashes = (hashes + codes[labels.indices.to_numpy()] * STRIDE) * (hashes | np.uint64(1))
    return int((hashes >> np.uint64(34)).sum())


def token_blocks(tokenised: DataFrame) -> RDD[TokenBlock]:
    return tokenised.select("block").rdd.map(lambda row: pickle.loads(row[0]))


def sample_tokens(tokenised: DataFrame, documents: int, tokens: int) -> Tokens:
    """About 10,000 of the `documents` that count, or a million tokens if that is less, on the driver."""
    share = max(min(10_000 / documents, 1_000_000 / max(tokens, 1)), 50 / documents)

    def below(block: TokenBlock) -> tuple[NDArray[np.float64], Tokens]:
        rows = block.counted[block.sample_keys[block.counted] < share]
        return block.sample_keys[rows], block.tokens.take(rows)

    pooled = tokenised.coalesce(tokenised.sparkSession.sparkContext.defaultParallelism)
    draws, parts = zip(*token_blocks(pooled).map(below).collect(), strict=True)
    return Tokens.stack(parts).take(np.argsort(np.concatenate(draws), kind="stable"))


def _word_counts(tokens: Tokens) -> pa.StructArray:
    """A row per word. A term's document count stands with one of its words only, so that sums are right."""
    bags = tokens.term_counts()
    documents = np.zeros(len(tokens.term_of), np.int64)
    documents[np.unique(tokens.term_of, return_index=True)[1]] = np.bincount(bags.indices, minlength=len(tokens.terms))
    columns = {
        "term": pa.array(tokens.terms, pa.string()).take(tokens.term_of),
        "display": pa.array(tokens.displays, pa.string()),
        "documents": documents,
        "tokens": np.bincount(tokens.words, minlength=len(tokens.term_of)),
    }
    return pa.StructArray.from_arrays(columns.values(), list(columns))
