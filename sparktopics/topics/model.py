"""A topic model, and inference with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels import estep, vb
from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.tables import LookupTables, tabulate
from sparktopics.topics.algorithms import Method, method_of

#: beta: the mean pseudo-count of a term in a topic.
BETA = 0.01
#: Lighter topics are left out of a published mixture.
LEAST_WEIGHT = 0.01
_MOST_BLEND = 0.2


def smoothing_for(token_counts: Integers) -> Floats:
    """How pseudo-counts are spread over the terms: halfway, on a log scale, between evenly and by frequency."""
    roots = np.sqrt(token_counts)
    return (roots / roots.sum()).astype(np.float32)


def dense_terms(terms: int, topics: int) -> int:
    """How many of the most frequent terms get dense rows in the E-step's tables and tallies."""
    return min(terms, 8192, 2**23 // topics)


@dataclass(frozen=True, eq=False)
class Topics:
    """phi[w, k] = p(w | k) ∝ counts[w, k] + beta * W * smoothing[w]."""

    kind: str
    counts: CSR  # W x K expected tokens
    alpha: Floats  # K: the Dirichlet prior of mixtures; for PLSA, a Dirichlet fitted to them
    smoothing: Floats  # W, summing to 1
    names: tuple[str | None, ...] = ()  # K, or none at all: the expert labels that seeded the topics
    beta: float = BETA
    learns_alpha: bool = True

    def __len__(self) -> int:
        return len(self.alpha)

    @property
    def method(self) -> Method:
        return method_of(self.kind, len(self))

    @cached_property
    def tokens(self) -> NDArray[np.float64]:
        return np.bincount(self.counts.indices, self.counts.data, len(self)).astype(np.float64)

    @property
    def is_named(self) -> NDArray[np.bool_]:
        return np.array([name is not None for name in self.names or [None] * len(self)])

    def by_prevalence(self) -> "Topics":
        """The same topics, the most used first."""
        return self.reordered(np.argsort(-self.tokens, kind="stable"))

    def reordered(self, order: Integers) -> "Topics":
        columns = np.argsort(order).astype(np.int32)[self.counts.indices]
        names = self.names and tuple(self.names[topic] for topic in order)
        return replace(self, counts=self.counts._replace(indices=columns), alpha=self.alpha[order], names=names)

    def distinctiveness(self, token_counts: Integers) -> CSR:
        """W x K: how much each term sets each topic apart from the corpus."""
        _, topic, tokens = counts = self.counts
        expected = self.tokens[topic] * (token_counts / token_counts.sum())[counts.row_ids]
        return counts.with_data(tokens * np.log((tokens / expected).clip(1)))

    def mean_over_distinctive_terms(self, values: NDArray[Any], token_counts: Integers) -> NDArray[np.float64]:
        """For each topic, the mean of the terms' `values`, weighted by how far each sets it apart from the corpus."""
        _, topic, weights = telling = self.distinctiveness(token_counts)
        return np.bincount(topic, weights * values[telling.row_ids], len(self)) / (
            np.bincount(topic, weights, len(self)) + 1e-30
        )

    @cached_property
    def topic_of_term(self) -> Integers:
        """argmax over k of p(k | w); of two equal, the first."""
        counts = self.counts
        order = np.lexsort((counts.indices, -counts.data, counts.row_ids))
        return np.where(counts.row_lengths > 0, counts._replace(indices=counts.indices[order]).first_indices, 0).astype(
            np.int64
        )

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached: it is quicker to make than to send."""
        return {name: self.__dict__[name] for name in self.__dataclass_fields__}

    def factors(self, blend: float = 0.0) -> tuple[Floats, Floats]:
        """`scale` and `floor` of `LookupTables`, with `blend` of each topic given over to the smoothing."""
        pseudo_tokens = self.beta * len(self.smoothing)
        scale = (1 - blend) / (self.tokens + pseudo_tokens)
        return scale.astype(np.float32), (blend + scale * pseudo_tokens).astype(np.float32)

    def training_blend(self) -> float:
        """The same for every topic, since pseudo-counts of that size would dissolve the small ones."""
        pseudo_tokens = self.method.training_beta * len(self.smoothing)
        return min(float(pseudo_tokens / max(pseudo_tokens + self.tokens.mean(), 1e-30)), _MOST_BLEND)

    def tabulate(self, blend: float) -> LookupTables:
        dense = dense_terms(len(self.smoothing), len(self))
        return tabulate(self.counts, *self.factors(blend), self.smoothing, self.alpha, dense)

    @cached_property
    def tables(self) -> LookupTables:
        return self.tabulate(0.0)

    def weights(self, first: int = 0, last: int | None = None) -> Floats:
        """phi, dense, for the terms from `first` up to `last`."""
        return self.weights_of(np.arange(len(self.smoothing))[first:last])

    def weights_of(self, terms: NDArray[Any]) -> Floats:
        scale, floor = self.factors()
        return self.counts.take(terms).to_dense(len(self)) * scale + np.outer(self.smoothing[terms], floor)

    def top_terms(self, count: int) -> Iterator[tuple[Integers, Floats]]:
        """Each topic's most probable terms, and their phi."""
        by_topic, rank = CSR.from_scipy(self.counts.to_scipy(len(self)).T), min(max(count, 1), len(self.smoothing))
        for topic, (scale, floor) in enumerate(zip(*self.factors(), strict=True)):
            weights = (
                by_topic.slice_rows(topic, topic + 1).to_dense(len(self.smoothing))[0] * scale + self.smoothing * floor
            )
            best = np.flatnonzero(weights >= np.partition(weights, -rank)[-rank])
            best = best[np.argsort(-weights[best], kind="stable")[:count]]
            yield best, weights[best]

    def distributions(self, bags: CSR) -> NDArray[np.float64]:
        """Dense and whole: the posterior mean of each document's mixture. Zeros for one with no known term."""
        tokens = self.infer(bags).to_dense(len(self)).astype(np.float64) + (self.kind != "plsa") * self.alpha
        return tokens / np.maximum(tokens.sum(1, keepdims=True), 1e-300) * (bags.row_lengths > 0)[:, None]

    def infer(self, bags: CSR) -> CSR:
        """Expected tokens per topic (D x K). A document's row depends on that document alone."""
        if isinstance(rule := self.method.inference, vb.VBParams):
            return vb.improve(bags, CSR.empty(bags.n_rows), self.tables, rule, np.zeros((0, 0), np.int64))[0]
        return estep.infer(bags, self.tables, rule)

    def mixtures(self, bags: CSR) -> CSR:
        return mixtures_of(self.infer(bags))


def mixtures_of(tokens: CSR) -> CSR:
    """Each document's shares of LEAST_WEIGHT and more, heaviest first. One with no known term has none."""
    shares = tokens.scale_rows(1 / np.maximum(tokens.row_sums(), 1e-30))
    # Positive floats sort as their bits do.
    order = np.argsort((shares.row_ids << 32) - shares.data.view(np.int32), kind="stable")
    shares = CSR(shares.indptr, shares.indices[order], shares.data[order])
    keep = shares.data >= LEAST_WEIGHT
    keep[shares.indptr[:-1][shares.row_lengths > 0]] = True
    return shares.where(keep)
