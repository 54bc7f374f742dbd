"""The "bag of topics" hierarchy of Tsyganova and Strijov: topic models of topics.

Each term of a document is replaced by its most probable topic, and a model with fewer topics is trained on the
result. That is repeated for each level. `training.bag_of_topics` does the training.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import fill_empty_clusters
from sparktopics.topics.matrices import group_sums, row_shares
from sparktopics.topics.model import Topics


def bags_of_topics(bags: CSR, topic_of_term: Integers) -> CSR:
    """Turn term counts (D x W) into topic counts (D x K), where each term counts for its `topic_of_term` (W)."""
    relabelled = bags._replace(indices=topic_of_term[bags.indices].astype(np.int32))
    matrix = relabelled.to_scipy(topic_of_term.max() + 1).copy()
    matrix.sum_duplicates()
    return CSR.from_scipy(matrix)


@dataclass(frozen=True, eq=False)
class TopicLevels:
    """A topic model for each level of the tree."""

    models: tuple[Topics, ...]  # the library's topics first; each one's topics are the next one's terms

    def groups(self) -> list[Integers]:
        """Return each topic's group on each level above it, coarsest first."""
        groups = [np.arange(len(self.models[0]))]
        for lower, upper in pairwise(self.models):
            groups.insert(0, _parents(lower, upper)[groups[0]])
        return groups[:-1]

    def level_classes(self, inferred: InferredBatch) -> NDArray[Any]:
        """Return D x depth node indices, coarsest first: a document's top topic in each level's own model.

        Unlike the nodes of its path, these need not be one another's parents.
        """
        bags = inferred.documents.bags
        classes = [inferred.mixtures.first_indices]
        first_node = sum(map(len, self.models))
        for lower, upper in pairwise(self.models):
            bags = bags_of_topics(bags, lower.topic_of_term)
            first_node -= len(upper)
            classes.insert(0, first_node + upper.mixtures(bags).first_indices)
        return np.column_stack(classes)


def _parents(lower: Topics, upper: Topics) -> Integers:
    """Each lower topic's most probable upper one; but an upper topic with no child takes the least certain."""
    counts = upper.counts.to_dense(len(upper))
    # A topic that is no term's most probable is unknown above, so it follows the topics that its terms stand for.
    stands_for = group_sums(lower.counts.to_scipy(len(lower)), lower.topic_of_term, len(lower)).T
    shares = row_shares(np.where(counts.any(1, keepdims=True), counts, stands_for @ row_shares(counts)))
    return fill_empty_clusters(shares.argmax(1), shares.max(1), len(upper))
