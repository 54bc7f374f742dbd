"""A column of `pyspark.ml` count vectors as a corpus."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.arrow import to_numpy
from sparktopics.config.limits import MAX_TERMS
from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus, cached_corpus
from sparktopics.corpus.features import Features, vector_struct, vectors_to_csr
from sparktopics.corpus.partitioning import automatic_partitions, sample_key_of
from sparktopics.corpus.summing import sum_partitions
from sparktopics.corpus.tokenising import Copies, bounded
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR
from sparktopics.spark.frames import arrow_batches
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.text.tokens import NO_LANGUAGE
from sparktopics.topics.vocabulary import Documents, Vocabulary

#: Values are summed as whole multiples of 1/_GRAIN, so that the sums are exact.
_GRAIN = 2**16


@contextmanager
def vector_corpus(frame: DataFrame, name: str, settings: Settings) -> Iterator[tuple[Corpus, Features]]:
    """Cached for as long as the block of code runs."""
    vectors = frame.select(vector_struct(frame, name).alias("vector"))
    if not (first := vectors.select("vector.size").dropna().first()):
        raise InputError(f"The column {name!r} holds no vector.")
    partitions = max(automatic_partitions(frame.count()), frame.sparkSession.sparkContext.defaultParallelism)
    drawn = vectors.withColumn("draw", sample_key_of(F.xxhash64("vector"), settings.seed))
    batches, schema = arrow_batches(drawn.repartition(partitions, "draw").sortWithinPartitions("draw"))
    (size,) = first

    def read(messages: Iterable[bytes]) -> Iterator[tuple[CSR, NDArray[np.float64]]]:
        """The vectors that count, with their draws."""
        copies = Copies()
        for batch in bounded(pa.ipc.read_record_batch(message, schema) for message in messages):
            entries, (draws, counted) = vectors_to_csr(batch["vector"], size), copies.among(to_numpy(batch["draw"]))
            counted = counted[entries.row_lengths[counted] > 0]
            yield entries.take(counted), draws[counted]

    with cached(batches):  # they are read twice: summing what was read once would take twice the workers
        features, vocabulary = _terms_of(*sum_partitions(batches, lambda part: _uses(read(part), size)))
        with broadcast(batches.context, features) as shared:
            blocks = batches.mapPartitions(lambda part: (_block(*each, shared.value) for each in read(part)))
            with cached_corpus(blocks, vocabulary) as corpus:
                yield corpus, features


def _uses(parts: Iterable[tuple[CSR, Any]], size: int) -> list[NDArray[np.int64]]:
    """By index, the documents and the sum of the values; and the number of documents."""
    documents, grains, count = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(1, np.int64)
    for entries, _ in parts:
        np.add.at(documents, entries.indices, 1)
        np.add.at(grains, entries.indices, np.ceil(entries.data * _GRAIN).astype(np.int64))
        count += entries.n_rows
    return [documents, grains, count]


def _terms_of(documents: NDArray[Any], grains: NDArray[Any], count: NDArray[Any]) -> tuple[Features, Vocabulary]:
    indices = np.argsort(-documents, kind="stable")[: np.count_nonzero(documents)].astype(np.int32)
    if not 0 < len(indices) <= MAX_TERMS:
        raise InputError(f"The vectors use {len(indices):,} indices, but a model has from 1 to {MAX_TERMS:,} terms.")
    scale = max(1.0, float(documents.sum() * _GRAIN / grains.sum()))
    names, tokens = list(map(str, indices.tolist())), np.ceil(grains[indices] * (scale / _GRAIN)).astype(np.int64)
    vocabulary = Vocabulary(names, names, documents[indices], tokens, [], int(count[0]))
    return Features(len(documents), indices, scale), vocabulary


def _block(entries: CSR, draws: NDArray[np.float64], features: Features) -> Block:
    bags = features.renumbered(entries)
    none, languages = np.zeros(bags.n_rows, np.float32), np.full(bags.n_rows, NO_LANGUAGE, np.int8)
    documents = Documents(bags, np.ceil(bags.row_sums()).astype(np.int64), none, languages)
    return Block(documents, draws, np.full(bags.n_rows, -1, np.int32))
