"""A column of `pyspark.ml` count vectors as a corpus."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, NumericType

from sparktopics.arrow import numbers
from sparktopics.corpus.blocks import Block, Corpus, cached_blocks
from sparktopics.corpus.columns import quoted
from sparktopics.corpus.partitioning import automatic_partitions, draw_of
from sparktopics.corpus.tokenising import Copies, bounded
from sparktopics.errors import InputError
from sparktopics.kernels.sparse import Rows, ranges, starts_of
from sparktopics.limits import MAX_DOCUMENT_TOKENS, MAX_TERMS
from sparktopics.model.vocabulary import Documents, Vocabulary
from sparktopics.settings import Settings
from sparktopics.spark.frames import arrow_batches
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.summing import sum_partitions
from sparktopics.text.tokens import NO_LANGUAGE

#: Values are summed as whole multiples of 1/_GRAIN, so that the sums are exact.
_GRAIN = 2**16


@dataclass(frozen=True, eq=False)
class Features:
    """How a vector's entries become a model's terms."""

    size: int  # of the vectors
    indices: NDArray[np.int32]  # by term; an index that training never saw is no term
    scale: float  # the kernels count tokens, so weights that are mostly below 1 are scaled up

    #: Of `unwrapped`. A dense vector has no indices.
    PARTS: ClassVar = pa.schema({"size": pa.int32(), "indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())})

    @cached_property
    def _terms(self) -> NDArray[np.int32]:
        terms = np.full(self.size, -1, np.int32)
        terms[self.indices] = np.arange(len(self.indices))
        return terms

    def bags(self, vectors: pa.StructArray) -> Rows:
        return self.renumbered(_entries(vectors, self.size))

    def renumbered(self, entries: Rows) -> Rows:
        bags = Rows(entries.starts, self._terms[entries.columns], entries.values * np.float32(self.scale))
        return Rows.of(bags.where(bags.columns >= 0).matrix(len(self.indices)).sorted_indices())


def unwrapped(frame: DataFrame, name: str, size: int | None = None) -> Column:
    """A column of vectors, or of arrays of numbers, as a struct that Arrow can carry. `size` is what it should be."""
    matches = [field for field in frame.schema if field.name.lower() == name.lower()]
    if not matches:
        raise InputError(
            f"There is no column {name!r}. Name one with featuresCol; the columns are: {', '.join(frame.columns)}."
        )
    kind, column = matches[0].dataType, quoted(matches[0].name)
    if kind.simpleString() == "vector":  # naming its class would have every worker import pyspark.ml
        indices, values = (F.unwrap_udt(column)[part] for part in ("indices", "values"))
        length = F.coalesce(F.unwrap_udt(column)["size"], F.array_size(values))
    elif isinstance(kind, ArrayType) and isinstance(kind.elementType, NumericType):
        indices, values, length = F.lit(None).cast("array<int>"), column.cast("array<double>"), F.array_size(column)
    else:
        raise InputError(f"The column {name!r} is {kind.simpleString()}, but must hold vectors, as CountVectorizer's.")
    stated = matches[0].metadata.get("ml_attr", {}).get("num_attrs")
    if size and stated and stated != size:
        raise _other_vocabulary(stated, size)
    return F.struct(length.alias("size"), indices.alias("indices"), values.alias("values"))


def _other_vocabulary(found: int, size: int) -> InputError:
    return InputError(
        f"A vector has {found:,} entries, but the vocabulary has {size:,}. Is it from another vocabulary?"
    )


def _entries(vectors: pa.StructArray, size: int) -> Rows:
    """The entries above zero. Everything is checked here, as the kernels check nothing. A null vector has none."""
    sizes, indices, values = vectors.flatten()
    if len(others := np.setdiff1d(numbers(sizes.drop_null()), size)):
        raise _other_vocabulary(others[0], size)
    lengths, is_sparse = np.diff(numbers(values.offsets)), numbers(indices.is_valid().cast(pa.int8())) > 0
    counts, columns = values.flatten(), ranges(np.zeros(len(lengths), np.int64), lengths)
    if (
        counts.null_count
        or len(counts) != len(columns)
        or (np.diff(numbers(indices.offsets)) != lengths * is_sparse).any()
    ):
        raise InputError("A vector has null values, or not as many indices as values.")
    columns[np.repeat(is_sparse, lengths)], counts = numbers(indices.flatten()), numbers(counts)
    if len(outside := columns[(columns < 0) | (columns >= size)]):
        raise InputError(f"A vector has the index {outside[0]:,}, but the vocabulary has {size:,} terms.")
    if len(wrong := counts[~((counts >= 0) & (counts <= MAX_DOCUMENT_TOKENS))]):
        raise InputError(f"A vector has the value {wrong[0]}, but a count is from 0 to {MAX_DOCUMENT_TOKENS:,}.")
    entries = Rows(starts_of(lengths), columns.astype(np.int32), counts.astype(np.float32))
    return entries.where(entries.values > 0)


@contextmanager
def vector_corpus(frame: DataFrame, name: str, settings: Settings) -> Iterator[tuple[Corpus, Features]]:
    """Cached for as long as the block of code runs."""
    vectors = frame.select(unwrapped(frame, name).alias("vector"))
    if not (first := vectors.select("vector.size").dropna().first()):
        raise InputError(f"The column {name!r} holds no vector.")
    partitions = max(automatic_partitions(frame.count()), frame.sparkSession.sparkContext.defaultParallelism)
    drawn = vectors.withColumn("draw", draw_of(F.xxhash64("vector"), settings.seed))
    (size,), (batches, schema) = (
        first,
        arrow_batches(drawn.repartition(partitions, "draw").sortWithinPartitions("draw")),
    )

    def read(messages: Iterable[bytes]) -> Iterator[tuple[Rows, NDArray[np.float64]]]:
        """The vectors that count, with their draws."""
        copies = Copies()
        for batch in bounded(pa.ipc.read_record_batch(message, schema) for message in messages):
            entries, (draws, counted) = _entries(batch["vector"], size), copies.among(numbers(batch["draw"]))
            counted = counted[entries.sizes[counted] > 0]
            yield entries.take(counted), draws[counted]

    with cached(batches):  # they are read twice: summing what was read once would take twice the workers
        features, vocabulary = _terms_of(*sum_partitions(batches, lambda part: _uses(read(part), size)))
        with broadcast(batches.context, features) as shared:
            blocks = batches.mapPartitions(lambda part: (_block(*each, shared.value) for each in read(part)))
            with cached_blocks(blocks, vocabulary) as corpus:
                yield corpus, features


def _uses(parts: Iterable[tuple[Rows, Any]], size: int) -> list[NDArray[np.int64]]:
    """By index, the documents and the sum of the values; and the number of documents."""
    documents, grains, count = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(1, np.int64)
    for entries, _ in parts:
        np.add.at(documents, entries.columns, 1)
        np.add.at(grains, entries.columns, np.ceil(entries.values * _GRAIN).astype(np.int64))
        count += entries.height
    return [documents, grains, count]


def _terms_of(documents: NDArray[Any], grains: NDArray[Any], count: NDArray[Any]) -> tuple[Features, Vocabulary]:
    indices = np.argsort(-documents, kind="stable")[: np.count_nonzero(documents)].astype(np.int32)
    if not 0 < len(indices) <= MAX_TERMS:
        raise InputError(f"The vectors use {len(indices):,} indices, but a model has from 1 to {MAX_TERMS:,} terms.")
    scale = max(1.0, float(documents.sum() * _GRAIN / grains.sum()))
    names, tokens = list(map(str, indices.tolist())), np.ceil(grains[indices] * (scale / _GRAIN)).astype(np.int64)
    return Features(len(documents), indices, scale), Vocabulary(
        names, names, documents[indices], tokens, [], int(count[0])
    )


def _block(entries: Rows, draws: NDArray[np.float64], features: Features) -> Block:
    bags = features.renumbered(entries)
    none, languages = np.zeros(bags.height, np.float32), np.full(bags.height, NO_LANGUAGE, np.int8)
    return Block(
        Documents(bags, np.ceil(bags.sums()).astype(np.int64), none, languages), draws, languages.astype(np.int32)
    )
