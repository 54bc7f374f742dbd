"""What the E-step of one EM round is given, besides the topics: documents, and the round's parameters."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR


class PartitionState(NamedTuple):
    """Some documents, by ascending sample key, with what a model remembers of them from the last round.

    Attributes:
        bags: D x W term counts.
        sample_keys: D pseudo-random numbers in [0, 1), which decide the samples that a document is in.
        state: Arrays whose meaning is the model's own. Empty before the first round, and if it keeps no state.
    """

    bags: CSR
    sample_keys: NDArray[np.float64]
    state: tuple[NDArray[Any], ...] = ()

    def count_below(self, key: float) -> int:
        """Count the documents whose sample key is below `key`. They are the first rows."""
        return int(np.searchsorted(self.sample_keys, key))

    def bags_from(self, key: float) -> CSR:
        """Return the term counts of the documents whose sample key is at least `key`."""
        return self.bags.slice_rows(self.count_below(key), self.bags.n_rows)


class RoundParams(NamedTuple):
    """The parameters of one round's E-step.

    Attributes:
        kernel: The parameters of the model's kernel, such as its `forming` ones.
        blend: The share of each topic that is given over to the smoothing; see `Topics.factors`.
        min_key: Documents with a lower sample key are held out.
        salt: Seeds the round's random numbers. It differs by seed and by round.
    """

    kernel: Any
    blend: float
    min_key: float
    salt: int
