"""Checking the documents' ids, giving each a sample key, and dealing them into partitions.

Three numbers are derived from a document's content, so that copies of a text share them:

- The *content hash* is a 64-bit hash of the text, or of the list of tokens.
- The *text key* is a hash of that and the seed: an integer below `TEXT_KEYS`, by which a model remembers the text.
- The *sample key* is the text key scaled to be uniform on [0, 1). Every sample is "the documents whose sample key is
  below some bound", so it is the same whatever the ids, the files, the row order or the partitions.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sparktopics.config.settings import Settings
from sparktopics.corpus.columns import content_bytes, has_text
from sparktopics.errors import InputError
from sparktopics.text.language_id import LANGUAGE_ID
from sparktopics.text.markup import JAVA_HTML_PATTERN
from sparktopics.topics.witnesses import TEXT_KEYS


@dataclass(frozen=True)
class PartitioningConstants:
    """How large partitions are, and how much text is sampled to find the corpus's languages."""

    #: About the most documents in a partition. Higher means fewer tasks, each of which needs more memory.
    max_documents: int = 20_000
    #: About the most content in a partition, with the same trade.
    max_bytes: int = 32_000_000
    #: A small corpus gets a partition for each so many documents. Lower uses more cores, but on tasks that are mostly
    #: overhead.
    small_corpus_documents: int = 1_000
    #: That rule gives at most so many partitions. More suit a larger machine, and add overhead on a small one.
    small_corpus_partitions: int = 8
    #: The fewest partitions. More use more cores on a tiny corpus, for more overhead.
    min_partitions: int = 2
    #: About how many texts the languages are found from. More find rarer languages, but more goes to the driver.
    language_sample_texts: int = 1_000
    #: How much of each such text is searched. More gets past longer scripts at the top of a page, and takes longer.
    language_sample_characters: int = 300_000


PARTITIONING = PartitioningConstants()

#: The name of the column of sample keys.
SAMPLE_KEY = "sample_key"

_REPEATED_IDS_SHOWN = 5


class Partitioned(NamedTuple):
    """Documents that are ready to be tokenised.

    Attributes:
        rows: The columns that were given, with `content_hash` and `sample_key`.
        documents: The number of rows.
        partitions: The number of partitions.
        language_samples: The middles of a sample of the texts, without HTML, from which the languages are found.
            They are distinct and sorted. A corpus of tokens has none.
    """

    rows: DataFrame
    documents: int
    partitions: int
    language_samples: list[str]


def partition_documents(documents: DataFrame, settings: Settings, count: int | None = None) -> Partitioned:
    """Partition documents by content and sort each partition by sample key, so that copies of a text stand together.

    Among copies, those with an expert label come first, and then the order is by id.

    Args:
        documents: Rows as `select_columns` gives them.
        settings: Gives the seed, the number of partitions and the id column's name.
        count: The number of rows, if their ids have been checked already.

    Raises:
        InputError: An id is null or repeated.
    """
    if count is None:
        (count,) = count_unique_ids(documents, settings.id_column)
    hashed = documents.withColumn("content_hash", content_hash())
    sample_key = sample_key_column(F.col("content_hash"), settings.seed)

    is_sampled = (sample_key < PARTITIONING.language_sample_texts / max(count, 1)) & F.lit(has_text(documents))
    sampled_texts = F.collect_set(F.when(is_sampled, _language_sample()))
    ((size, language_samples),) = hashed.agg(F.sum(content_bytes(documents)), sampled_texts).collect()

    partitions = automatic_partitions(count, size or 0) if settings.partitions == "auto" else settings.partitions
    labelled_first = [F.asc_nulls_last("label")] if "label" in documents.columns else []
    keyed = hashed.repartition(partitions, "content_hash").withColumn(SAMPLE_KEY, sample_key)
    rows = keyed.sortWithinPartitions(SAMPLE_KEY, *labelled_first, "doc_id")
    return Partitioned(rows, count, partitions, sorted(language_samples))


def _language_sample() -> Column:
    """Return the middle of `content`. Most of a web page is HTML, which must go first or the middle would be that."""
    beginning = F.substring(F.concat_ws(" ", "content"), 1, PARTITIONING.language_sample_characters)
    text = F.regexp_replace(F.regexp_replace(beginning, JAVA_HTML_PATTERN, " "), r"\s+", " ")
    start = ((F.length(text) - LANGUAGE_ID.sample_bytes) / 2).cast("int")
    return text.substr(F.greatest(start, F.lit(1)), F.lit(LANGUAGE_ID.sample_bytes))


def content_hash() -> Column:
    """Return the content hash of the column `content`."""
    return F.xxhash64("content")


def text_key_column(content_hash: Column, seed: int) -> Column:
    """Return the text key for a content hash and a seed: the top 48 bits of their hash."""
    return F.shiftrightunsigned(F.xxhash64(content_hash, F.lit(seed).cast("long")), 16)


def sample_key_column(content_hash: Column, seed: int) -> Column:
    """Return the sample key for a content hash and a seed."""
    return text_key_column(content_hash, seed) / float(TEXT_KEYS)


def automatic_partitions(documents: int, size: int = 0) -> int:
    """Choose the number of partitions for so many `documents`, of `size` bytes in all.

    It is a power of two, so that the partitions divide evenly among cores.
    """
    needed = max(
        documents / PARTITIONING.max_documents,
        size / PARTITIONING.max_bytes,
        min(documents / PARTITIONING.small_corpus_documents, PARTITIONING.small_corpus_partitions),
        PARTITIONING.min_partitions,
    )
    return 2 ** math.ceil(math.log2(needed))


def count_unique_ids(documents: DataFrame, id_column: str, *sums: Column) -> list[int]:
    """Count the documents, and check in the same pass that each has an id of its own.

    Args:
        documents: Rows with a `doc_id`.
        id_column: What the user calls that column, for messages.
        *sums: Further counts or sums to take in that pass.

    Returns:
        The number of rows, then the total of each of `sums`, which is 0 if there is nothing to sum.

    Raises:
        InputError: An id is null or repeated.
    """
    names = [f"sum{index}" for index in range(len(sums))]
    named_sums = (each.alias(name) for each, name in zip(sums, names, strict=True))
    by_id = documents.groupBy("doc_id").agg(F.count("*").alias("count"), *named_sums)
    is_repeated = F.col("count") > 1
    null_ids = F.sum(F.when(F.col("doc_id").isNull(), F.col("count")))
    (totals,) = by_id.agg(null_ids, F.count_if(is_repeated), F.sum("count"), *map(F.sum, names)).collect()
    nulls, repeated, total, *others = (value or 0 for value in totals)
    if nulls:
        raise InputError(f"The id column {id_column!r} is null in {nulls:,} of {total:,} rows.")
    if repeated:
        first_repeated = by_id.where(is_repeated).orderBy("doc_id").take(_REPEATED_IDS_SHOWN)
        examples = ", ".join(repr(row.doc_id) for row in first_repeated)
        raise InputError(f"Ids must be unique, but {id_column!r} has {repeated:,} repeated, such as {examples}.")
    return [total, *others]
