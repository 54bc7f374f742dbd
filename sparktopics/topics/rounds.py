"""Partitions whose documents keep a state from one round to the next."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR


class PartitionState(NamedTuple):
    """One partition's documents, by ascending draw."""

    bags: CSR
    sample_keys: NDArray[np.float64]
    state: tuple[NDArray[Any], ...] = ()  # the model's own; empty before the first round


class RoundParams(NamedTuple):
    """What the E-step of one round is told, besides the topics."""

    rule: Any  # of the kind that the model's `Method` has
    blend: float
    low: float  # documents with a lower draw are held out
    salt: int  # for random numbers; it differs by seed and by round
