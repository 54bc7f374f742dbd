"""Checking the ids, and dealing the documents into partitions."""

import math
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sparktopics.config.settings import Settings
from sparktopics.corpus.columns import content_bytes, has_text
from sparktopics.errors import InputError
from sparktopics.text.analyser import LANGUAGE_SAMPLE_BYTES
from sparktopics.topics.witnesses import TEXT_KEYS

_EXAMPLES, _SPECIMENS = 5, 1_000
_ROUGH_MARKUP = r"(?is)<(script|style)\b.*?(?:</\1>|$)|</?[a-z][^<>]*+>"


class Partitioned(NamedTuple):
    rows: DataFrame  # the columns that were given, with content_hash and draw
    documents: int
    partitions: int
    language_samples: list[str]  # of a sample of the texts, which tell their languages


def partition_documents(documents: DataFrame, settings: Settings, count: int | None = None) -> Partitioned:
    """Partition `select_columns`' rows by content, and sort them by draw, so that copies stand together.

    A draw is uniform on [0, 1) and depends on the content and the seed alone. Every sample is "the documents with a
    draw below some bound", so it is the same whatever the ids, the files, the row order or the partitions.
    The ids are checked, unless their `count` is known.
    """
    count = count_unique_ids(documents, settings.id_column)[0] if count is None else count
    draw = sample_key_of(F.col("content_hash"), settings.seed)
    hashed = documents.withColumn("content_hash", content_hash())
    sample = F.collect_set(F.when((draw < _SPECIMENS / max(count, 1)) & F.lit(has_text(documents)), _specimen()))
    ((size, language_samples),) = hashed.agg(F.sum(content_bytes(documents)), sample).collect()

    partitions = automatic_partitions(count, size or 0) if settings.partitions == "auto" else settings.partitions
    labelled_first = [F.asc_nulls_last("label")] if "label" in documents.columns else []
    dealt = hashed.repartition(partitions, "content_hash").withColumn("draw", draw)
    rows = dealt.sortWithinPartitions("draw", *labelled_first, "doc_id")
    return Partitioned(rows, count, partitions, sorted(language_samples))


def _specimen() -> Column:
    """Most of a web page is markup. That is stripped roughly here, so that little has to come to the driver."""
    text = F.regexp_replace(F.substring(F.concat_ws(" ", "content"), 1, 300_000), _ROUGH_MARKUP, " ")
    text = F.regexp_replace(text, r"\s+", " ")
    return text.substr(
        F.greatest(((F.length(text) - LANGUAGE_SAMPLE_BYTES) / 2).cast("int"), F.lit(1)), F.lit(LANGUAGE_SAMPLE_BYTES)
    )


def text_key_of(content_hash: Column, seed: int) -> Column:
    """The number below TEXT_KEYS by which a model remembers a text."""
    return F.shiftrightunsigned(F.xxhash64(content_hash, F.lit(seed).cast("long")), 16)


def sample_key_of(content_hash: Column, seed: int) -> Column:
    return text_key_of(content_hash, seed) / float(TEXT_KEYS)


def content_hash() -> Column:
    return F.xxhash64("content")


def automatic_partitions(documents: int, size: int = 0) -> int:
    """A power of two, so that they divide evenly among cores; at most about 20,000 documents or 32 MB in each."""
    return 2 ** math.ceil(math.log2(max(documents / 20_000, size / 32e6, min(documents / 1_000, 8), 2)))


def count_unique_ids(documents: DataFrame, id_column: str, *sums: Column) -> list[int]:
    """The number of rows, then any other `sums` over them. Raises InputError for an id that is null or repeated."""
    names = [f"sum{number}" for number in range(len(sums))]
    named = (each.alias(name) for each, name in zip(sums, names, strict=True))
    by_id = documents.groupBy("doc_id").agg(F.count("*").alias("count"), *named)
    is_repeated = F.col("count") > 1
    nulls_of_id = F.when(F.col("doc_id").isNull(), F.col("count"))
    totals = F.sum(nulls_of_id), F.count_if(is_repeated), *map(F.sum, ["count", *names])
    nulls, repeated, total, *others = (value or 0 for value in by_id.agg(*totals).collect()[0])
    if nulls:
        raise InputError(f"The id column {id_column!r} is null in {nulls:,} of {total:,} rows.")
    if repeated:
        examples = ", ".join(repr(row.doc_id) for row in by_id.where(is_repeated).orderBy("doc_id").take(_EXAMPLES))
        raise InputError(f"Ids must be unique, but {id_column!r} has {repeated:,} repeated, such as {examples}.")
    return [total, *others]
