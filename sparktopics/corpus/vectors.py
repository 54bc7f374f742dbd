"""Making a corpus of a column of `pyspark.ml` count vectors, for the estimators in `ml`.

Each index of the vectors that some document uses becomes a term, which is named after that index.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import RDD
from pyspark.serializers import NoOpSerializer
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sparktopics.arrow import to_numpy
from sparktopics.config.limits import MAX_TERMS
from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus, cached_corpus
from sparktopics.corpus.features import Features, vector_struct, vectors_to_csr
from sparktopics.corpus.partitioning import SAMPLE_KEY, automatic_partitions, sample_key_column
from sparktopics.corpus.summing import sum_partitions
from sparktopics.corpus.tokenising import CopyCounter, split_large_batches
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.text.tokens import NO_LANGUAGE
from sparktopics.topics.vocabulary import Documents, Vocabulary

#: Values are summed in fixed point, as whole multiples of 1 / this, so that the sums are exact in any order.
_FIXED_POINT_SCALE = 2**16


class _VectorBatch(NamedTuple):
    """D vectors that are neither empty nor a copy too many."""

    entries: CSR  # D x the vectors' size
    sample_keys: NDArray[np.float64]


class _Usage(NamedTuple):
    """How a corpus uses the indices of its vectors."""

    document_counts: NDArray[np.int64]  # by index
    value_sums: NDArray[np.int64]  # by index, in fixed point
    documents: NDArray[np.int64]  # one number, as an array so that it is summed like the others


@contextmanager
def vector_corpus(frame: DataFrame, name: str, settings: Settings) -> Iterator[tuple[Corpus, Features]]:
    """Make a corpus of the vectors in a column, and cache it until the block ends.

    Args:
        frame: The documents.
        name: A column of vectors, or of arrays of numbers.
        settings: Gives the seed.

    Yields:
        The corpus, and the mapping from the vectors' indices to its terms.

    Raises:
        InputError: The column is missing, has another type or holds no vector; or the vectors use no index, or more
            than `MAX_TERMS`. An invalid vector fails the Spark job that reads it.
    """
    vectors = frame.select(vector_struct(frame, name).alias("vector"))
    first = vectors.select("vector.size").dropna().first()
    if not first:
        raise InputError(f"The column {name!r} holds no vector.")
    size = first["size"]
    partitions = max(automatic_partitions(frame.count()), frame.sparkSession.sparkContext.defaultParallelism)
    keyed = vectors.withColumn(SAMPLE_KEY, sample_key_column(F.xxhash64("vector"), settings.seed))
    batches, schema = _arrow_batches(keyed.repartition(partitions, SAMPLE_KEY).sortWithinPartitions(SAMPLE_KEY))

    def read(messages: Iterable[bytes]) -> Iterator[_VectorBatch]:
        copies = CopyCounter()
        for batch in split_large_batches(pa.ipc.read_record_batch(message, schema) for message in messages):
            entries = vectors_to_csr(batch["vector"], size)
            sample_keys, counted = copies.count(to_numpy(batch[SAMPLE_KEY]))
            kept = counted[entries.row_lengths[counted] > 0]
            yield _VectorBatch(entries.take(kept), sample_keys[kept])

    with cached(batches):  # they are read twice: summing what was read once would take twice the workers
        usage = _Usage(*sum_partitions(batches, lambda part: list(_count_usage(read(part), size))))
        features, vocabulary = _choose_terms(usage)
        with broadcast(batches.context, features) as shared:
            blocks = batches.mapPartitions(lambda part: (_to_block(batch, shared.value) for batch in read(part)))
            with cached_corpus(blocks, vocabulary) as corpus:
                yield corpus, features


def _count_usage(batches: Iterable[_VectorBatch], size: int) -> _Usage:
    document_counts = np.zeros(size, np.int64)
    value_sums = np.zeros(size, np.int64)
    documents = np.zeros(1, np.int64)
    for batch in batches:
        entries = batch.entries
        np.add.at(document_counts, entries.indices, 1)
        np.add.at(value_sums, entries.indices, np.ceil(entries.data * _FIXED_POINT_SCALE).astype(np.int64))
        documents += entries.n_rows
    return _Usage(document_counts, value_sums, documents)


def _choose_terms(usage: _Usage) -> tuple[Features, Vocabulary]:
    """Make a term of each index in use, the commonest first, and scale the values so that their mean is at least 1."""
    counts = usage.document_counts
    indices = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].astype(np.int32)
    if not 0 < len(indices) <= MAX_TERMS:
        raise InputError(f"The vectors use {len(indices):,} indices, but a model has from 1 to {MAX_TERMS:,} terms.")
    scale = max(1.0, float(counts.sum() * _FIXED_POINT_SCALE / usage.value_sums.sum()))
    names = list(map(str, indices.tolist()))
    token_counts = np.ceil(usage.value_sums[indices] * (scale / _FIXED_POINT_SCALE)).astype(np.int64)
    vocabulary = Vocabulary(names, names, counts[indices], token_counts, [], int(usage.documents[0]))
    return Features(len(counts), indices, scale), vocabulary


def _to_block(batch: _VectorBatch, features: Features) -> Block:
    """Make a block of documents that have no rare terms, no language and no label."""
    bags = features.renumbered(batch.entries)
    lengths = np.ceil(bags.row_sums()).astype(np.int64)
    rare_weights = np.zeros(bags.n_rows, np.float32)
    languages = np.full(bags.n_rows, NO_LANGUAGE, np.int8)
    labels = np.full(bags.n_rows, -1, np.int32)
    return Block(Documents(bags, lengths, rare_weights, languages), batch.sample_keys, labels)


def _arrow_batches(frame: DataFrame) -> tuple[RDD[bytes], pa.Schema]:
    """Return a DataFrame's rows as serialised Arrow batches, and the schema that `pa.ipc.read_record_batch` needs.

    The JVM makes the batches. By way of `mapInArrow`, a second set of Python workers would have to start.
    """
    java_batches = frame._jdf.toArrowBatchRdd().toJavaRDD()
    batches: RDD[bytes] = RDD(java_batches, frame.sparkSession.sparkContext, NoOpSerializer())
    return batches, to_arrow_schema(frame.schema)
