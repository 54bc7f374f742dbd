"""Which texts vouch for each term of the vocabulary.

A deleted document's text is gone by the time that a run misses it, so this is how the run knows which terms went too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.limits import MAX_WITNESSES
from sparktopics.kernels.csr import Integers

#: A text's key is a hash of its content and the seed, below this.
TEXT_KEYS = 2**48
#: Fills the places of a term that has fewer witnesses.
NOBODY = TEXT_KEYS


class Witnesses(NamedTuple):
    keys: Integers  # W x MAX_WITNESSES: of distinct texts that have the term, ascending

    @staticmethod
    def none(terms: int) -> "Witnesses":
        return Witnesses(np.full((terms, MAX_WITNESSES), NOBODY, np.int64))

    @property
    def counts(self) -> Integers:
        """By term: it is in at least so many distinct texts."""
        return (self.keys != NOBODY).sum(1)

    def merged(self, other: "Witnesses") -> "Witnesses":
        """Those of two sets of documents together."""
        keys = np.sort(np.hstack([self.keys, other.keys]))
        keys[:, 1:][keys[:, 1:] == keys[:, :-1]] = NOBODY
        return Witnesses(np.sort(keys)[:, :MAX_WITNESSES])

    def without(self, gone: Integers) -> "Witnesses":
        return Witnesses(np.sort(np.where(np.isin(self.keys, gone), NOBODY, self.keys)))

    def take(self, terms: NDArray[np.intp]) -> "Witnesses":
        return Witnesses(self.keys[terms])
