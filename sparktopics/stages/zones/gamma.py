"""A document's gamma, by which the `zones` methods of the strays and the clusters read it.

gamma[d, k] is alpha[k] plus the document's expected tokens in topic k: the posterior Dirichlet of its mixture. A
document *holds* a topic if that is 1 or more.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats
from sparktopics.stages.zones.cuts import ZoneCuts
from sparktopics.topics.inference import InferredBatch


@dataclass(frozen=True, eq=False)
class Gamma:
    """Works out gamma for documents, and knows which of its columns are in the low zone."""

    alpha: Floats  # K
    is_low: NDArray[np.bool_]  # K

    @staticmethod
    def for_prior(alpha: Floats, cuts: ZoneCuts | None = None) -> "Gamma":
        """Make one for topics with the prior `alpha`. The `cuts` are found from it unless they are given."""
        return Gamma(alpha, (cuts or ZoneCuts.find(alpha)).is_low(alpha))

    def all_topics(self, inferred: InferredBatch) -> Floats:
        """Return gamma, D x K."""
        return inferred.topic_tokens.to_dense(len(self.alpha)) + self.alpha

    def above_low(self, inferred: InferredBatch) -> Floats:
        """Return gamma's columns for the topics of the middle and high zones."""
        return self.all_topics(inferred)[:, ~self.is_low]
