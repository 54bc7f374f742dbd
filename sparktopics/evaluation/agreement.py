"""How well found groups agree with expert classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import entropy

from sparktopics.kernels.csr import Integers


@dataclass(frozen=True, eq=False)
class Contingency:
    """Documents by expert class and found group. Every class and group has some."""

    classes: list[Any]
    groups: list[int]
    counts: Integers  # classes x groups
    unplaced: Integers  # by class: documents that are in no group

    @staticmethod
    def of(truth: NDArray[Any], found: Integers, documents: Integers | int = 1) -> "Contingency":
        """From a class and a group for each document, or for each set of so many `documents`. No group is -1."""
        (classes, rows), groups = np.unique(truth, return_inverse=True), np.union1d(found, [-1])
        counts = np.zeros((len(classes), len(groups)), np.int64)
        np.add.at(counts, (rows, np.searchsorted(groups, found)), documents)
        return Contingency(classes.tolist(), groups[1:].tolist(), counts[:, 1:], counts[:, 0])

    @cached_property
    def matches(self) -> tuple[Integers, Integers]:
        """Rows and columns, paired one to one so that the most documents are on the diagonal."""
        # Of pairings with equally many, the most precise one, so that the groups' numbers do not matter.
        precision = self.counts / self.counts.sum(0)
        return linear_sum_assignment(self.counts + precision / (len(self.classes) + 1), maximize=True)

    def measures(self) -> dict[str, float]:
        """A class or a group that is left without a partner scores 0 in the means over classes or groups."""
        rows, columns = self.matches
        hits, whole = self.counts[rows, columns], np.column_stack([self.counts, self.unplaced])
        precisions = hits / self.counts.sum(0)[columns]
        precision, recall = precisions.sum() / len(self.classes), (hits / whole.sum(1)[rows]).sum() / len(self.classes)
        apart = entropy(whole.sum(0)) + entropy(whole.sum(1))
        return {
            "precision": float(precision),
            "recall": float(recall),
            "f": float(2 * precision * recall / (precision + recall)) if hits.any() else 0.0,
            "macro_p": float(precisions.sum() / max(len(self.groups), 1)),
            "nmi": float(np.clip(2 * (1 - entropy(whole.ravel()) / apart), 0, 1)) if apart else 1.0,
            "diagonal": int(hits.sum()),
        }
