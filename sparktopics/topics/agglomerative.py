"""Agglomerative clustering: merging groups of vectors two at a time.

A group is known by the sum s of its vectors. If they have unit length, |s| is the sum of their cosines to the group's
centroid. So merging groups a and b has the *loss* |s_a| + |s_b| - |s_a + s_b|, and each step merges the pair with the
least. This is Ward's method for cosines, and it needs only the dot products of the sums.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Integers


def merges(gram: NDArray[Any], families: Integers | None = None) -> Iterator[tuple[Integers, float]]:
    """Merge groups a pair at a time, until each family is one group.

    Args:
        gram: G x G: the dot products of the groups' sums.
        families: G: only groups with the same value are merged. By default any may be.

    Yields:
        After each merge, the label (from 0, without gaps) of each of the G groups, and the loss of that merge.
    """
    size = len(gram)
    gram = np.array(gram, np.float64)
    squared_lengths = np.maximum(gram.diagonal(), 0)
    family = np.zeros(size, np.int64) if families is None else families
    labels = np.arange(size)
    is_absorbed = np.zeros(size, np.bool_)

    def losses_with(group: int) -> NDArray[np.float64]:
        merged_lengths = np.sqrt(np.maximum(squared_lengths[group] + squared_lengths + 2 * gram[group], 0))
        losses = np.sqrt(squared_lengths[group]) + np.sqrt(squared_lengths) - merged_lengths
        losses[is_absorbed | (family != family[group])] = np.inf
        losses[group] = np.inf
        return losses

    # A group is stale if its best partner has changed since it was found. Its `min_loss` is then only a lower bound,
    # which is renewed when it comes up as the least.
    partner = np.zeros(size, np.int64)
    min_loss = np.full(size, -np.inf)
    is_stale = np.ones(size, np.bool_)
    for _ in range(size - len(set(family))):
        kept = int(min_loss.argmin())
        while is_stale[kept]:
            losses = losses_with(kept)
            partner[kept] = losses.argmin()
            min_loss[kept] = losses.min()
            is_stale[kept] = False
            kept = int(min_loss.argmin())
        absorbed = partner[kept]
        loss = float(min_loss[kept])

        gram[kept] += gram[absorbed]
        gram[:, kept] += gram[:, absorbed]
        squared_lengths[kept] = max(gram[kept, kept], 0)
        labels[labels == absorbed] = kept
        is_absorbed[absorbed] = True

        min_loss[absorbed] = np.inf
        min_loss[kept] = -np.inf
        is_stale |= (partner == kept) | (partner == absorbed)
        yield (np.cumsum(~is_absorbed) - 1)[labels], loss


def merge_to(gram: NDArray[Any], count: int, families: Integers | None = None) -> Integers:
    """Merge groups until `count` are left, and return the label of each original group.

    `gram` and `families` are as for `merges`. There must be no more families than `count`.
    """
    labels = np.arange(len(gram))
    steps = merges(gram, families)
    for _ in range(len(gram) - count):
        labels, _ = next(steps)
    return labels
