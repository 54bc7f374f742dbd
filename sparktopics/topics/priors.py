"""Dirichlet priors that the user has chosen, in place of the learnt and the default ones."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sparktopics.kernels.csr import Floats
from sparktopics.topics.model import Topics


class Priors(NamedTuple):
    """A user's priors. Where one is None, the default stays.

    Attributes:
        alpha: K: the prior of a document's mixture.
        learns_alpha: Whether training may change alpha, in which case `alpha` is only where it starts.
        beta: The prior of a topic's terms: one pseudo-count, which is the same for every term.
    """

    alpha: Floats | None
    learns_alpha: bool
    beta: float | None

    def scaled(self, factor: float) -> "Priors":
        """Return the priors that weigh as much against counts that were multiplied by `factor`."""
        alpha = None if self.alpha is None else self.alpha * np.float32(factor)
        beta = None if self.beta is None else self.beta * factor
        return self._replace(alpha=alpha, beta=beta)

    def applied_to(self, topics: Topics) -> Topics:
        """Return `topics` with these priors in place of their own."""
        if self.beta is not None:
            even = np.full_like(topics.smoothing, 1 / topics.term_count)
            topics = replace(topics, beta=self.beta, smoothing=even)
        if self.alpha is not None:
            topics = replace(topics, alpha=self.alpha)
        return replace(topics, learns_alpha=self.learns_alpha)
