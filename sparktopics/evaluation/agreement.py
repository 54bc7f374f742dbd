"""How well the *groups* that a model found agree with the *classes* that experts gave the same documents."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import entropy

from sparktopics.kernels.csr import Integers

_NO_GROUP = -1


@dataclass(frozen=True, eq=False)
class Contingency:
    """A contingency table: the number of documents of each class in each group.

    Attributes:
        classes: The classes that have documents, sorted.
        groups: The ids of the groups that have documents, ascending.
        counts: Classes x groups.
        unplaced: For each class, its documents that are in no group.
    """

    classes: list[Any]
    groups: list[int]
    counts: Integers
    unplaced: Integers

    @staticmethod
    def tabulate(truth: NDArray[Any], found: Integers, documents: Integers | int = 1) -> "Contingency":
        """Count documents by class and group.

        Args:
            truth: The class of each entry.
            found: The group of each entry, or -1 for none.
            documents: How many documents each entry stands for.

        Returns:
            The table.
        """
        classes, rows = np.unique(truth, return_inverse=True)
        groups = np.union1d(found, [_NO_GROUP])  # sorted, so the first column is of the unplaced
        counts = np.zeros((len(classes), len(groups)), np.int64)
        np.add.at(counts, (rows, np.searchsorted(groups, found)), documents)
        return Contingency(classes.tolist(), groups[1:].tolist(), counts[:, 1:], counts[:, 0])

    @cached_property
    def matches(self) -> tuple[Integers, Integers]:
        """The rows and the columns of `counts` that are paired, one to one, so that the pairs hold most documents."""
        # Of pairings with equally many, the most precise one wins, so that the groups' numbers do not matter.
        precision = self.counts / self.counts.sum(0)
        return linear_sum_assignment(self.counts + precision / (len(self.classes) + 1), maximize=True)

    def measures(self) -> dict[str, float]:
        """Measure the agreement. A class or a group that is left without a partner scores 0 in a mean.

        Returns:
            By name:

            - `precision`, `recall`: of each class against its matched group, averaged over the classes.
            - `f`: the harmonic mean of those two.
            - `macro_p`: the precision, averaged over the groups.
            - `nmi`: the normalised mutual information, with the unplaced documents as one more group.
            - `diagonal`: the number of documents whose group is matched to their class.
        """
        rows, columns = self.matches
        hits = self.counts[rows, columns]
        with_unplaced = np.column_stack([self.counts, self.unplaced])
        precisions = hits / self.counts.sum(0)[columns]
        recalls = hits / with_unplaced.sum(1)[rows]
        precision = precisions.sum() / len(self.classes)
        recall = recalls.sum() / len(self.classes)
        return {
            "precision": float(precision),
            "recall": float(recall),
            "f": float(2 * precision * recall / (precision + recall)) if hits.any() else 0.0,
            "macro_p": float(precisions.sum() / max(len(self.groups), 1)),
            "nmi": _normalised_mutual_information(with_unplaced),
            "diagonal": int(hits.sum()),
        }


def _normalised_mutual_information(counts: Integers) -> float:
    """Return 2 I(rows; columns) / (H(rows) + H(columns)), or 1 if all the documents are in one cell."""
    marginal_entropies = entropy(counts.sum(0)) + entropy(counts.sum(1))
    if not marginal_entropies:
        return 1.0
    return float(np.clip(2 * (1 - entropy(counts.ravel()) / marginal_entropies), 0, 1))
