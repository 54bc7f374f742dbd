"""Tokenising a DataFrame in Arrow batches."""

import pickle
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from sparktopics.kernels.sparse import count_pairs
from sparktopics.spark.workers import freeze_imports
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import Tokens, given_tokens

_WORDS = "array<struct<term: string, display: string, documents: long, tokens: long>>"


class TokenBlock(NamedTuple):
    keys: pa.RecordBatch  # doc_id, content_hash, and any labels
    draws: NDArray[np.float64]
    tokens: Tokens


def tokenise_batch(batch: pa.RecordBatch, analyser: Analyser | None) -> TokenBlock:
    tokens = analyser.analyse(batch["content"]) if analyser else given_tokens(batch["content"])
    return TokenBlock(batch.drop_columns(["content", "draw"]), batch["draw"].to_numpy(), tokens)


def tokenise(spread: DataFrame, analyser: Analyser | None) -> DataFrame:
    """A row per batch: `block`, a pickled TokenBlock, and `words`, its share of the vocabulary's counts."""

    def blocks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            block = tokenise_batch(batch, analyser)
            freeze_imports()
            words = _word_counts(block.tokens)
            slim = block._replace(tokens=block.tokens._replace(displays=()))
            payload = pa.array([pickle.dumps(slim, pickle.HIGHEST_PROTOCOL)], pa.binary())
            yield pa.record_batch([payload, pa.ListArray.from_arrays([0, len(words)], words)], ["block", "words"])

    return spread.mapInArrow(blocks, f"block binary, words {_WORDS}")


def _word_counts(tokens: Tokens) -> pa.StructArray:
    """A row per word. A term's document count stands with one of its words only, so that sums are right."""
    bags = count_pairs(tokens.owners, tokens.term_of[tokens.words], len(tokens.language))
    documents = np.zeros(len(tokens.term_of), np.int64)
    documents[np.unique(tokens.term_of, return_index=True)[1]] = np.bincount(bags.columns, minlength=len(tokens.terms))
    columns = {
        "term": pa.array(tokens.terms, pa.string()).take(tokens.term_of),
        "display": pa.array(tokens.displays, pa.string()),
        "documents": documents,
        "tokens": np.bincount(tokens.words, minlength=len(tokens.term_of)),
    }
    return pa.StructArray.from_arrays(columns.values(), list(columns))
