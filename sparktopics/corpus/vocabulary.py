"""Choosing the vocabulary."""

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sparktopics.config.settings import Settings
from sparktopics.errors import InputError, SettingsError
from sparktopics.topics.vocabulary import Vocabulary

#: An automatic max_df drops the terms that are in more than this share of the documents...
_COMMON_SHARE = 0.5
#: ...unless they are more than this share of all tokens: then the corpus has few themes, and they are its subject.
_MOST_DROPPED = 0.15
#: Room for terms above max_df, besides max_terms.
_MOST_COMMON_TERMS = 50_000
_BASE_FORM_BIAS = 8


def automatic_min_df(documents: int) -> int:
    return 1 if documents < 100 else 2 if documents < 1_000 else 3 if documents < 10_000 else 5


def choose_vocabulary(tokenised: DataFrame, documents: int, settings: Settings) -> tuple[Vocabulary, int, float]:
    """The vocabulary, and the min_df and max_df that it was chosen by."""
    min_df = automatic_min_df(documents) if settings.min_df == "auto" else settings.min_df
    counted = _count_terms(tokenised)
    frequent = counted.where(F.col("documents") >= min_df).orderBy(F.desc("documents"), "term")
    rows = frequent.limit(settings.vocabulary.max_terms + _MOST_COMMON_TERMS).collect()
    if not rows:
        if counted.isEmpty():
            raise InputError(
                f"There is no usable text: all {documents:,} documents are empty, or only stop words and digits."
            )
        raise InputError(f"There is no usable text: no term is in {min_df:,} documents or more. Lower --min-df.")
    terms, displays, *counts = map(list, zip(*rows, strict=True))
    document_counts, token_counts = np.array(counts, np.int64)

    max_df = settings.max_df
    if max_df == "auto":
        dropped = token_counts[document_counts > _COMMON_SHARE * documents].sum() / token_counts.sum()
        max_df = _COMMON_SHARE if documents >= 100 and dropped <= _MOST_DROPPED else 1.0
    first = int((document_counts / documents > max_df).sum())
    if first == len(terms):
        raise SettingsError(
            f"No term is left between min_df ({min_df}) and max_df ({max_df}) in {documents:,} documents."
        )
    kept = slice(first, first + settings.vocabulary.max_terms)
    chosen = Vocabulary(
        terms[kept], displays[kept], document_counts[kept], token_counts[kept], terms[:first], documents
    )
    return chosen, min_df, max_df


def _count_terms(tokenised: DataFrame) -> DataFrame:
    """A row per term. It is displayed as a word that the corpus has: the commonest, with a bias to the base form."""

    def totals() -> list[Column]:  # made anew for each use: Spark 3.5 takes one alias in two places for one column
        return [F.sum(name).alias(name) for name in ("documents", "tokens")]

    tasks = tokenised.sparkSession.sparkContext.defaultParallelism
    words = tokenised.select(F.inline("words")).repartition(tasks, "term").groupBy("term", "display").agg(*totals())
    merit = F.col("tokens") * F.when(F.col("display") == F.col("term"), _BASE_FORM_BIAS).otherwise(1)
    best = F.min(F.struct((-merit).alias("demerit"), F.length("display").alias("length"), "display"))
    return words.groupBy("term").agg(best["display"].alias("display"), *totals())
