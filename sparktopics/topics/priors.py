"""Dirichlet priors that the user has chosen, in place of the learnt and the default ones."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sparktopics.kernels.csr import Floats
from sparktopics.topics.model import Topics


class Priors(NamedTuple):
    alpha: Floats | None  # K: of a document's mixture
    learns_alpha: bool  # then `alpha` is only where it starts
    beta: float | None  # of a topic's terms, the same for each

    def scaled(self, factor: float) -> "Priors":
        """For counts that were multiplied by `factor`."""
        alpha = None if self.alpha is None else self.alpha * np.float32(factor)
        return self._replace(alpha=alpha, beta=self.beta and self.beta * factor)

    def applied_to(self, topics: Topics) -> Topics:
        if self.beta is not None:
            topics = replace(
                topics, beta=self.beta, smoothing=np.full_like(topics.smoothing, 1 / len(topics.smoothing))
            )
        return replace(topics, alpha=topics.alpha if self.alpha is None else self.alpha, learns_alpha=self.learns_alpha)
