"""Perplexity and coherence over a corpus of any size."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from sparktopics.corpus.summing import sum_partitions
from sparktopics.corpus.tokenising import TokenBlock, token_blocks
from sparktopics.evaluation.groupings import Grouping
from sparktopics.kernels.csr import Integers
from sparktopics.spark.scopes import broadcast
from sparktopics.topics.labels import TOP_TERMS
from sparktopics.topics.metrics import DocumentCompletion, cooccurrences, mean_ignoring_missing, npmi
from sparktopics.topics.vocabulary import Vocabulary

#: Each document's log-likelihood is rounded to whole multiples of 1/_GRAIN, so that their sum is exact.
_GRAIN = 2**16


def measure_fit(tokenised: DataFrame, vocabulary: Vocabulary, groupings: list[Grouping]) -> list[dict[str, Any]]:
    """For each grouping. The blocks' key `is_indexed` tells the documents that the model was trained on."""
    with broadcast(tokenised.sparkSession.sparkContext, (vocabulary, groupings)) as shared:
        blocks = token_blocks(tokenised)
        (documents,), losses, *joints = sum_partitions(blocks, lambda part: _sums(part, *shared.value))
    return [
        {
            "perplexity": _perplexity(*indexed),
            "unseen_perplexity": _perplexity(*unseen),
            "npmi": mean_ignoring_missing(npmi(joint, grouping.top_terms, documents)) if documents else None,
        }
        for grouping, (indexed, unseen), joint in zip(groupings, losses, joints, strict=True)
    ]


def _perplexity(log_likelihood: int, tokens: int) -> float | None:
    return float(np.exp(-log_likelihood / _GRAIN / tokens)) if tokens else None


def _sums(blocks: Iterable[TokenBlock], vocabulary: Vocabulary, groupings: list[Grouping]) -> list[Integers]:
    documents, losses = np.zeros(1, np.int64), np.zeros((len(groupings), 2, 2), np.int64)
    joints = [np.zeros((len(each.top_terms), TOP_TERMS, TOP_TERMS), np.int64) for each in groupings]
    for block in blocks:
        bags, is_indexed = vocabulary.encode(block.tokens).bags, np.array(block.keys["is_indexed"])
        indexed, unseen = (bags.take(np.flatnonzero(rows)) for rows in (is_indexed, ~is_indexed))
        tasks = DocumentCompletion(indexed, indexed), DocumentCompletion.split(unseen, seed=0)
        documents += np.count_nonzero(bags.row_lengths)
        for grouping, loss, joint in zip(groupings, losses, joints, strict=True):
            if grouping.topics:
                joint += cooccurrences(grouping.top_terms, bags, len(vocabulary), TOP_TERMS)
                for sums, task in zip(loss, tasks, strict=True):
                    grains = np.rint(task.log_likelihoods(grouping.topics) * _GRAIN).astype(np.int64)
                    sums += grains.sum(), int(task.unseen.row_sums().sum())
    return [documents, losses, *joints]
