"""The tree over the topics, and how a document descends it.

Nodes are known by their indices: the K topics have 0 to K - 1, and the nodes above them follow, coarsest level first.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers, matmul
from sparktopics.topics.inference import InferredBatch

#: What a background topic counts in its node beside a subject: next to nothing, unless the node has no subject.
BACKGROUND_WEIGHT = 1e-3


@dataclass(frozen=True, eq=False)
class Tree:
    """Each topic's ancestors, and what a document needs to choose among them."""

    paths: NDArray[np.int32]  # K x depth: each topic's nodes, coarsest first, ending in its own
    is_background: NDArray[np.bool_]  # K; never all of them
    top_weights: CSR | None = None  # W x the top nodes: that with the highest product with a tf-idf vector wins

    @staticmethod
    def from_groups(
        groups: Sequence[Integers], levels: Sequence[int], is_background: NDArray[np.bool_], top_weights: CSR | None
    ) -> "Tree":
        """Make a tree from each topic's group, from 0, on each level; `levels` are their numbers of groups."""
        topics = len(is_background)
        first_nodes = topics + np.cumsum([0, *levels])[:-1]
        columns = [first + each for first, each in zip(first_nodes, groups, strict=True)]
        return Tree(np.column_stack([*columns, np.arange(topics)]).astype(np.int32), is_background, top_weights)

    @property
    def depth(self) -> int:
        """The number of levels, with that of the topics."""
        return self.paths.shape[1]

    @property
    def levels(self) -> list[int]:
        """The number of nodes on each level above the topics, coarsest first."""
        return [len(np.unique(nodes)) for nodes in self.paths.T[:-1]]

    @property
    def node_levels(self) -> NDArray[np.intp]:
        """The level of each node above the topics."""
        return np.repeat(np.arange(self.depth - 1), self.levels)

    def topic_shares(self, tokens: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return nodes above the topics x K: each topic's share of each node, by the topics' `tokens` (K)."""
        ancestors = self.paths[:, :-1]
        is_below = (ancestors[None] == np.unique(ancestors)[:, None, None]).any(2)
        weights = is_below * (tokens + 1) * np.where(self.is_background, BACKGROUND_WEIGHT, 1)
        return weights / weights.sum(1, keepdims=True)

    def leaves(self, inferred: InferredBatch, cosines: Floats) -> NDArray[np.intp]:
        """Return the topic at which each document's path ends, given its `cosines` to the centroids (D x K).

        Its terms choose the top node. Below that it takes the child whose topics have most of its weight, where
        background topics do not count.
        """
        # The cosines, scaled far below any weight, decide for a document that has only background topics.
        weights = (inferred.mixtures.to_dense(len(self.paths)) + 1e-6 * cosines + 1e-12) * ~self.is_background
        if self.top_weights:
            top_nodes = self.paths[:, 0] - self.paths[:, 0].min()
            scores = matmul(inferred.vectors, self.top_weights, top_nodes.max() + 1)
            within_best = weights * (scores.argmax(1)[:, None] == top_nodes)
            terms_decide = np.logical_and(scores.any(1), within_best.any(1))
            weights = np.where(terms_decide[:, None], within_best, weights)
        for nodes in self.paths.T[:-1]:
            order = np.argsort(nodes, kind="stable")
            distinct, firsts = np.unique(nodes[order], return_index=True)
            heaviest = np.add.reduceat(weights[:, order], firsts, axis=1).argmax(1)
            weights *= nodes == distinct[heaviest, None]
        return weights.argmax(1)
