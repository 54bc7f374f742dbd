"""Choosing the vocabulary: the terms whose document frequency lies between `min_df` and `max_df`.

`min_df` is a number of documents, and `max_df` a share of them. A term's *display* is the word that stands for it in
tables and reports, such as "libraries" for the stem "librari".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sparktopics.config.settings import Settings
from sparktopics.errors import InputError, SettingsError
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class VocabularyConstants:
    """What `auto` means for `min_df` and `max_df`, and how a term's display is chosen."""

    #: Pairs of (documents, min_df): the automatic min_df of a corpus of at least that size. Higher drops more typos
    #: and names, and more of the rare terms that mark a small topic.
    min_df_by_size: tuple[tuple[int, int], ...] = ((0, 1), (100, 2), (1_000, 3), (10_000, 5))
    #: The automatic max_df. Lower drops more words that say nothing of a theme, and more that name a large one.
    common_share: float = 0.5
    #: Those common terms stay if they are more than this share of all tokens: then the corpus has few themes, and they
    #: are its subject. Higher drops more boilerplate, at the risk of dropping that subject.
    max_dropped_token_share: float = 0.15
    #: They also stay in a corpus of fewer documents. Lower cleans smaller corpora too, where a share says little.
    min_documents_for_max_df: int = 100
    #: How many terms beyond `max_terms` come to the driver, as room for those above max_df. More keeps the vocabulary
    #: full under a very low max_df, but takes the driver's memory.
    max_common_terms: int = 50_000
    #: A word that is spelt as its term counts so many times over in the choice of a display. Higher shows more base
    #: forms, even where the corpus seldom uses them.
    base_form_bias: int = 8


VOCABULARY = VocabularyConstants()


class ChosenVocabulary(NamedTuple):
    """A vocabulary, and the `min_df` and `max_df` that it was chosen by, with any `auto` resolved."""

    vocabulary: Vocabulary
    min_df: int
    max_df: float


def choose_vocabulary(tokenised: DataFrame, documents: int, settings: Settings) -> ChosenVocabulary:
    """Count the corpus's terms, and keep the commonest of those between `min_df` and `max_df`.

    Args:
        tokenised: The result of `tokenise`.
        documents: The number of its counted documents.
        settings: Gives `min_df`, `max_df` and `vocabulary.max_terms`.

    Returns:
        The vocabulary, in descending order of document count with ties in the terms' order; and the bounds used.

    Raises:
        InputError: No term is in `min_df` documents.
        SettingsError: Every term that is, is above `max_df`.
    """
    min_df = automatic_min_df(documents) if settings.min_df == "auto" else settings.min_df
    counted = _count_terms(tokenised)
    frequent = counted.where(F.col("documents") >= min_df).orderBy(F.desc("documents"), "term")
    rows = frequent.limit(settings.vocabulary.max_terms + VOCABULARY.max_common_terms).collect()
    if not rows:
        if counted.isEmpty():
            raise InputError(
                f"There is no usable text: all {documents:,} documents are empty, or only stop words and digits."
            )
        raise InputError(f"There is no usable text: no term is in {min_df:,} documents or more. Lower --min-df.")
    return _apply_max_df(rows, documents, min_df, settings)


def automatic_min_df(documents: int) -> int:
    """Return the `min_df` that `auto` stands for in a corpus of so many documents."""
    return max(min_df for size, min_df in VOCABULARY.min_df_by_size if documents >= size)


def _automatic_max_df(document_counts: NDArray[np.int64], token_counts: NDArray[np.int64], documents: int) -> float:
    """Return the `max_df` that `auto` stands for, given each term's counts. 1.0 drops no term."""
    is_common = document_counts > VOCABULARY.common_share * documents
    dropped_share = token_counts[is_common].sum() / token_counts.sum()
    may_drop = documents >= VOCABULARY.min_documents_for_max_df and dropped_share <= VOCABULARY.max_dropped_token_share
    return VOCABULARY.common_share if may_drop else 1.0


def _apply_max_df(rows: Sequence[tuple], documents: int, min_df: int, settings: Settings) -> ChosenVocabulary:
    """Make the vocabulary of the first `max_terms` of `_count_terms`' rows, commonest first, that are within max_df."""
    terms, displays, *counts = map(list, zip(*rows, strict=True))
    document_counts, token_counts = np.array(counts, np.int64)
    max_df = settings.max_df
    if max_df == "auto":
        max_df = _automatic_max_df(document_counts, token_counts, documents)
    too_common = int((document_counts / documents > max_df).sum())
    if too_common == len(terms):
        raise SettingsError(
            f"No term is left between min_df ({min_df}) and max_df ({max_df}) in {documents:,} documents."
        )
    kept = slice(too_common, too_common + settings.vocabulary.max_terms)
    vocabulary = Vocabulary(
        terms[kept], displays[kept], document_counts[kept], token_counts[kept], terms[:too_common], documents
    )
    return ChosenVocabulary(vocabulary, min_df, max_df)


def _count_terms(tokenised: DataFrame) -> DataFrame:
    """Return a row for each term: `term`, `display`, `documents`, `tokens`.

    The display is a word that the corpus has: the commonest, with a bias to the base form; then the shortest.
    """

    def totals() -> list[Column]:  # made anew for each use: Spark 3.5 takes one alias in two places for one column
        return [F.sum(name).alias(name) for name in ("documents", "tokens")]

    tasks = tokenised.sparkSession.sparkContext.defaultParallelism
    words = tokenised.select(F.inline("words")).repartition(tasks, "term").groupBy("term", "display").agg(*totals())
    is_base_form = F.col("display") == F.col("term")
    weight = F.col("tokens") * F.when(is_base_form, VOCABULARY.base_form_bias).otherwise(1)
    best = F.min(F.struct((-weight).alias("negated_weight"), F.length("display").alias("length"), "display"))
    return words.groupBy("term").agg(best["display"].alias("display"), *totals())
