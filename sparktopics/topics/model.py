"""A set of trained topics, and inference with it.

D is the number of documents, W of terms, and K of topics. A *topic* is a distribution over the terms:
phi[w, k] = p(w | k). A document's *mixture* is its distribution over the topics, and its *bag* is its term counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.tables import LookupTables, tabulate
from sparktopics.topics.algorithms import choose_model
from sparktopics.topics.interface import TopicModel


@dataclass(frozen=True)
class TopicsConstants:
    """The tunable numbers that every kind of topic model shares."""

    #: The mean pseudo-count of a term in a topic. Higher makes unseen terms less surprising, and blurs small topics.
    beta: float = 0.01
    #: Lighter topics are left out of a published mixture. Higher gives shorter lists, which add up to less.
    min_weight: float = 0.01
    #: The largest share of a topic that training gives over to the smoothing. Higher lets terms change topic more
    #: easily on a small corpus, and blurs its topics.
    max_training_blend: float = 0.2
    #: The most terms, and the most terms x topics, that get dense rows in the E-step. More spare it sparse look-ups,
    #: and take memory in every worker.
    max_dense_terms: int = 8192
    max_dense_cells: int = 2**23


TOPICS = TopicsConstants()


def smoothing_for(token_counts: Integers) -> Floats:
    """Return each term's share of a topic's pseudo-counts, given its tokens in the corpus.

    The shares follow the roots of the counts: halfway, on a log scale, between even and by frequency.
    """
    roots = np.sqrt(token_counts)
    return (roots / roots.sum()).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Topics:
    """K topics over W terms, held as sparse counts: phi[w, k] ∝ counts[w, k] + beta * W * smoothing[w].

    Attributes:
        kind: The name of the topic model that trained them, and that infers with them.
        counts: W x K expected tokens.
        alpha: K: the Dirichlet prior of mixtures. For PLSA, a Dirichlet that was fitted to them.
        smoothing: W, summing to 1: how a topic's pseudo-counts are spread over the terms.
        names: For each topic the expert label that seeded it, or None. Empty if none was seeded.
        beta: The mean pseudo-count of a term in a topic.
        learns_alpha: Whether training may change `alpha`.
    """

    kind: str
    counts: CSR
    alpha: Floats
    smoothing: Floats
    names: tuple[str | None, ...] = ()
    beta: float = TOPICS.beta
    learns_alpha: bool = True

    def __len__(self) -> int:
        return len(self.alpha)

    def __getstate__(self) -> dict[str, object]:
        """Leave cached properties out of a pickle: they are quicker to make than to send."""
        return {name: self.__dict__[name] for name in self.__dataclass_fields__}

    @property
    def term_count(self) -> int:
        """W, the number of terms."""
        return len(self.smoothing)

    @property
    def topic_model(self) -> TopicModel:
        """The topic model that `kind` names, at standard effort."""
        return choose_model(self.kind, len(self))

    @cached_property
    def tokens(self) -> NDArray[np.float64]:
        """K: each topic's expected tokens. An unused topic has none."""
        return np.bincount(self.counts.indices, self.counts.data, len(self)).astype(np.float64)

    @property
    def is_named(self) -> NDArray[np.bool_]:
        """K: whether an expert label seeded each topic."""
        if not self.names:
            return np.zeros(len(self), np.bool_)
        return np.array([name is not None for name in self.names])

    def by_prevalence(self) -> "Topics":
        """Return the same topics, with the most used first."""
        return self.reordered(np.argsort(-self.tokens, kind="stable"))

    def reordered(self, order: Integers) -> "Topics":
        """Return the same topics, with topic `order[i]` at index i."""
        indices = np.argsort(order).astype(np.int32)[self.counts.indices]
        names = tuple(self.names[topic] for topic in order) if self.names else ()
        return replace(self, counts=self.counts._replace(indices=indices), alpha=self.alpha[order], names=names)

    def distinctiveness(self, token_counts: Integers) -> CSR:
        """Measure how much each term sets each topic apart from the corpus.

        Args:
            token_counts: W: each term's tokens in the corpus.

        Returns:
            W x K: n * ln(n / e), or 0 if that is negative. Here n is the term's count in the topic, and e is the count
            that its frequency in the corpus would give.
        """
        counts = self.counts
        expected = self.tokens[counts.indices] * (token_counts / token_counts.sum())[counts.row_ids]
        return counts.with_data(counts.data * np.log((counts.data / expected).clip(1)))

    def mean_over_distinctive_terms(self, values: NDArray[Any], token_counts: Integers) -> NDArray[np.float64]:
        """Return each topic's mean of the terms' `values` (W), weighted by their `distinctiveness(token_counts)`."""
        weights = self.distinctiveness(token_counts)
        weighted_sums = np.bincount(weights.indices, weights.data * values[weights.row_ids], len(self))
        return weighted_sums / (np.bincount(weights.indices, weights.data, len(self)) + 1e-30)

    @cached_property
    def topic_of_term(self) -> Integers:
        """W: argmax over k of p(k | w). Of two equal topics the first wins, and a term with no count gets topic 0."""
        counts = self.counts
        order = np.lexsort((counts.indices, -counts.data, counts.row_ids))
        heaviest = counts._replace(indices=counts.indices[order]).first_indices
        return np.where(counts.row_lengths > 0, heaviest, 0).astype(np.int64)

    def factors(self, blend: float = 0.0) -> tuple[Floats, Floats]:
        """Return `scale` and `floor` (K each), such that phi[w, k] = counts[w, k] * scale[k] + smoothing[w] * floor[k].

        `blend` is a further share of each topic that is given over to the smoothing.
        """
        pseudo_tokens = self.beta * self.term_count
        scale = (1 - blend) / (self.tokens + pseudo_tokens)
        return scale.astype(np.float32), (blend + scale * pseudo_tokens).astype(np.float32)

    def training_blend(self) -> float:
        """Return the blend that the model's `training_beta` amounts to for a topic of the mean size.

        Every topic gets this same share, since pseudo-counts of that size would dissolve the small ones.
        """
        pseudo_tokens = self.topic_model.schedule.training_beta * self.term_count
        return min(float(pseudo_tokens / max(pseudo_tokens + self.tokens.mean(), 1e-30)), TOPICS.max_training_blend)

    @property
    def dense_terms(self) -> int:
        """How many of the most frequent terms get dense rows in the E-step's tables and sums."""
        return min(self.term_count, TOPICS.max_dense_terms, TOPICS.max_dense_cells // len(self))

    def tabulate(self, blend: float) -> LookupTables:
        """Lay the topics out for the kernels, with `blend` as in `factors`."""
        scale, floor = self.factors(blend)
        return tabulate(self.counts, scale, floor, self.smoothing, self.alpha, self.dense_terms)

    @cached_property
    def tables(self) -> LookupTables:
        """The topics laid out for inference, with no blend."""
        return self.tabulate(0.0)

    def weights(self, first: int = 0, last: int | None = None) -> Floats:
        """Return phi as a dense matrix of terms x K, for the terms from `first` up to `last`; by default for all."""
        return self.weights_of(np.arange(self.term_count)[first:last])

    def weights_of(self, terms: NDArray[Any]) -> Floats:
        """Return phi as a dense matrix of terms x K, for the terms with these indices."""
        scale, floor = self.factors()
        return self.counts.take(terms).to_dense(len(self)) * scale + np.outer(self.smoothing[terms], floor)

    def top_terms(self, count: int) -> Iterator[tuple[Integers, Floats]]:
        """Yield, for each topic, the indices of its `count` most probable terms and their phi, highest first."""
        by_topic = CSR.from_scipy(self.counts.to_scipy(len(self)).T)
        rank = min(max(count, 1), self.term_count)
        scale, floor = self.factors()
        for topic in range(len(self)):
            counts = by_topic.slice_rows(topic, topic + 1).to_dense(self.term_count)[0]
            weights = counts * scale[topic] + self.smoothing * floor[topic]
            best = np.flatnonzero(weights >= np.partition(weights, -rank)[-rank])
            best = best[np.argsort(-weights[best], kind="stable")[:count]]
            yield best, weights[best]

    def infer(self, bags: CSR) -> CSR:
        """Return the expected tokens per topic (D x K) of `bags` (D x W). A row depends on its document alone."""
        return self.topic_model.infer(self, bags)

    def mixtures(self, bags: CSR) -> CSR:
        """Return the sparse mixtures (D x K) of `bags` (D x W), as they are published; see `tokens_to_mixtures`."""
        return tokens_to_mixtures(self.infer(bags))

    def distributions(self, bags: CSR) -> NDArray[np.float64]:
        """Return the posterior mean mixtures of `bags` (D x W), dense (D x K) and with no topic left out.

        A document with no known term gets zeros.
        """
        tokens = self.infer(bags).to_dense(len(self)).astype(np.float64)
        if self.topic_model.mixtures_include_prior:
            tokens += self.alpha
        has_terms = bags.row_lengths > 0
        return tokens / np.maximum(tokens.sum(1, keepdims=True), 1e-300) * has_terms[:, None]


def tokens_to_mixtures(tokens: CSR) -> CSR:
    """Turn expected tokens per topic (D x K) into each document's shares, heaviest first.

    Shares under `TOPICS.min_weight` are left out, except a document's heaviest. One with no known term has none.
    """
    shares = tokens.row_shares()
    # One key sorts by row and then by falling share, because positive floats sort as their bits do.
    order = np.argsort((shares.row_ids << 32) - shares.data.view(np.int32), kind="stable")
    shares = CSR(shares.indptr, shares.indices[order], shares.data[order])
    keep = shares.data >= TOPICS.min_weight
    heaviest = shares.indptr[:-1][shares.row_lengths > 0]
    keep[heaviest] = True
    return shares.where(keep)
