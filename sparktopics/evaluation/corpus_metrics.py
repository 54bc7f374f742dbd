"""Perplexity and coherence over a corpus of any size, summed on Spark.

A document is *indexed* if the model was trained on it, and otherwise *unseen*. An indexed one is judged whole, and an
unseen one by predicting half of its tokens from the other half. `topics.metrics` defines the measures.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from sparktopics.corpus.token_sums import sum_token_blocks
from sparktopics.corpus.tokenising import TokenBlock
from sparktopics.evaluation.groupings import Grouping
from sparktopics.kernels.csr import Integers
from sparktopics.topics.labels import TOP_TERMS
from sparktopics.topics.metrics import DocumentCompletion, cooccurrences, mean_ignoring_missing, npmi
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

#: Each document's log-likelihood is multiplied by this and rounded, so that the sum is exact in any order.
_FIXED_POINT_SCALE = 2**16


def measure_fit(tokenised: DataFrame, vocabulary: Vocabulary, groupings: list[Grouping]) -> list[dict[str, Any]]:
    """Measure how well each grouping's topics fit a corpus.

    Args:
        tokenised: The corpus, as `tokenise` gives it, with the key `is_indexed` in its blocks.
        vocabulary: The model's vocabulary.
        groupings: The groupings to measure.

    Returns:
        For each grouping, `perplexity` (of the indexed documents), `unseen_perplexity` and `npmi`. A measure is None
        if there are no documents for it, or the grouping has no topics.
    """
    (documents,), indexed, unseen, *pair_counts = sum_token_blocks(tokenised, _sum_blocks, (vocabulary, groupings))
    return [
        {
            "perplexity": _perplexity(*indexed[index]),
            "unseen_perplexity": _perplexity(*unseen[index]),
            "npmi": _mean_npmi(pair_counts[index], grouping.top_terms, documents),
        }
        for index, grouping in enumerate(groupings)
    ]


def _perplexity(scaled_log_likelihood: int, tokens: int) -> float | None:
    return float(np.exp(-scaled_log_likelihood / _FIXED_POINT_SCALE / tokens)) if tokens else None


def _mean_npmi(pair_counts: Integers, top_terms: list[Integers], documents: int) -> float | None:
    return mean_ignoring_missing(npmi(pair_counts, top_terms, documents)) if documents else None


def _sum_blocks(blocks: Iterable[TokenBlock], shared: tuple[Vocabulary, list[Grouping]]) -> list[Integers]:
    """Sum one task's statistics.

    Returns:
        The number of documents with a known term; the `_likelihood_sums` (groupings x 2) of the indexed documents;
        those of the unseen ones; and then each grouping's `cooccurrences`.
    """
    vocabulary, groupings = shared
    documents = np.zeros(1, np.int64)
    indexed_sums = np.zeros((len(groupings), 2), np.int64)
    unseen_sums = np.zeros((len(groupings), 2), np.int64)
    pair_counts = [np.zeros((len(grouping.top_terms), TOP_TERMS, TOP_TERMS), np.int64) for grouping in groupings]
    for block in blocks:
        bags = vocabulary.encode(block.tokens).bags
        documents += np.count_nonzero(bags.row_lengths)
        is_indexed = np.array(block.keys["is_indexed"])
        indexed_bags = bags.take(np.flatnonzero(is_indexed))
        indexed = DocumentCompletion(seen=indexed_bags, unseen=indexed_bags)
        unseen = DocumentCompletion.split(bags.take(np.flatnonzero(~is_indexed)), seed=0)
        for index, grouping in enumerate(groupings):
            if grouping.topics:
                indexed_sums[index] += _likelihood_sums(indexed, grouping.topics)
                unseen_sums[index] += _likelihood_sums(unseen, grouping.topics)
                pair_counts[index] += cooccurrences(grouping.top_terms, bags, len(vocabulary), TOP_TERMS)
    return [documents, indexed_sums, unseen_sums, *pair_counts]


def _likelihood_sums(completion: DocumentCompletion, topics: Topics) -> tuple[int, int]:
    """Return the scaled log-likelihood of the tokens that are predicted, and their number."""
    scaled = np.rint(completion.log_likelihoods(topics) * _FIXED_POINT_SCALE).astype(np.int64)
    return int(scaled.sum()), int(completion.unseen.row_sums().sum())
