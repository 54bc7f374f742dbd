"""The tree over the topics, and a document's way down it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, matmul
from sparktopics.topics.inference import InferredBatch


@dataclass(frozen=True, eq=False)
class Tree:
    paths: NDArray[np.int32]  # K x depth: each topic's nodes, by their places, coarsest first, ending in its own
    is_background: NDArray[np.bool_]  # K; never all of them
    top_weights: CSR | None = None  # W x the top nodes: weights that score a tf-idf vector, as the clusters' do

    @property
    def depth(self) -> int:
        return self.paths.shape[1]

    @property
    def levels(self) -> list[int]:
        """The number of nodes on each level above the topics."""
        return [len(np.unique(nodes)) for nodes in self.paths.T[:-1]]

    def members(self, tokens: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """For each node above the topics: its topics' shares of it, by their `tokens`; and its level."""
        uppers = self.paths[:, :-1]
        nodes, firsts = np.unique(uppers.T, return_index=True)
        weights = (uppers[None] == nodes[:, None, None]).any(2) * (tokens + 1) * np.where(self.is_background, 1e-3, 1)
        return weights / weights.sum(1, keepdims=True), firsts // len(tokens)

    def leaves(self, inferred: InferredBatch, cosines: Floats) -> NDArray[np.intp]:
        """Its terms choose the top node. Below it, take the child whose subject topics have most of the document."""
        # The cosines, scaled far below any weight, decide for a document that has only background topics.
        weights = (inferred.mixtures.to_dense(len(self.paths)) + 1e-6 * cosines + 1e-12) * ~self.is_background
        if self.top_weights:
            tops = self.paths[:, 0] - self.paths[:, 0].min()
            scores = matmul(inferred.vectors, self.top_weights, tops.max() + 1)
            within = weights * (scores.argmax(1)[:, None] == tops)
            weights = np.where((scores.any(1) & within.any(1))[:, None], within, weights)
        for nodes in self.paths.T[:-1]:
            order = np.argsort(nodes, kind="stable")
            ids, firsts = np.unique(nodes[order], return_index=True)
            heaviest = np.add.reduceat(weights[:, order], firsts, axis=1).argmax(1)
            weights *= nodes == ids[heaviest, None]
        return weights.argmax(1)

    def columns(self, inferred: InferredBatch, cosines: Floats, ids: NDArray[np.int32]) -> dict[str, pa.Array]:
        return {"path": inferred.list_column(ids[self.paths[self.leaves(inferred, cosines)[inferred.is_ok]]])}
