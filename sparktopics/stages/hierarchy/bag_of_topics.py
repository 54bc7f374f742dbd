"""Models of topics of topics: the "bag of topics" of Tsyganova and Strijov."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import fill_empty_clusters, group_sums
from sparktopics.topics.model import Topics


def bags_of_topics(bags: CSR, topic_of_term: Integers) -> CSR:
    matrix = (
        bags._replace(indices=topic_of_term[bags.indices].astype(np.int32)).to_scipy(topic_of_term.max() + 1).copy()
    )
    matrix.sum_duplicates()
    return CSR.from_scipy(matrix)


@dataclass(frozen=True, eq=False)
class TopicLevels:
    models: tuple[Topics, ...]  # the library's topics first; each one's topics are the next one's terms

    def groups(self) -> list[Integers]:
        """Each topic's group at each level above it, coarsest first."""
        groups = [np.arange(len(self.models[0]))]
        for lower, upper in pairwise(self.models):
            groups.insert(0, _parents(lower, upper)[groups[0]])
        return groups[:-1]

    def columns(self, inferred: InferredBatch, ids: np.ndarray) -> dict[str, pa.Array]:
        """The dominant topic in each level's own model, by node id. These need not be one another's parents."""
        known = inferred.take(np.flatnonzero(inferred.is_ok))
        bags, classes, first_place = known.documents.bags, [known.mixtures.first_indices], sum(map(len, self.models))
        for lower, upper in pairwise(self.models):
            bags, first_place = bags_of_topics(bags, lower.topic_of_term), first_place - len(upper)
            classes.insert(0, first_place + upper.mixtures(bags).first_indices)
        return {"level_classes": inferred.list_column(ids[np.column_stack(classes)])}


def _parents(lower: Topics, upper: Topics) -> Integers:
    """Each lower topic's most probable upper one; but an upper topic with no child takes the least certain."""
    counts = upper.counts.to_dense(len(upper))
    # A topic that is no term's most probable is unknown above, so it follows the topics that its terms stand for.
    stands_for = group_sums(lower.counts.to_scipy(len(lower)), lower.topic_of_term, len(lower)).T
    shares = _shares(np.where(counts.any(1, keepdims=True), counts, stands_for @ _shares(counts)))
    return fill_empty_clusters(shares.argmax(1), shares.max(1), len(upper))


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(1, keepdims=True), 1e-30)
