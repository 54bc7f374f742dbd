"""Witnesses: for each term of the vocabulary, the keys of a few distinct texts that contain it.

A deleted document's text is gone by the time that a run misses it. So the run strikes its key from the witnesses, and
knows from those that are left which terms may have gone too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.limits import MAX_WITNESSES
from sparktopics.kernels.csr import Integers

#: The number of possible keys. A text's key is a hash of its content and the seed, below this.
TEXT_KEYS = 2**48
#: Pads the row of a term that has fewer witnesses. It sorts after every key.
NO_WITNESS = TEXT_KEYS


class Witnesses(NamedTuple):
    """The witnesses of every term.

    Attributes:
        keys: W x `MAX_WITNESSES`: the keys of distinct texts that have the term, ascending, padded with `NO_WITNESS`.
    """

    keys: Integers

    @staticmethod
    def none(terms: int) -> "Witnesses":
        """Return a table for so many `terms`, with no witness yet."""
        return Witnesses(np.full((terms, MAX_WITNESSES), NO_WITNESS, np.int64))

    @property
    def counts(self) -> Integers:
        """W: the number of each term's witnesses. The term is in at least that many distinct texts."""
        return (self.keys != NO_WITNESS).sum(1)

    def merged(self, other: "Witnesses") -> "Witnesses":
        """Combine these with the witnesses of `other` documents, keeping each term's lowest distinct keys."""
        keys = np.sort(np.hstack([self.keys, other.keys]))
        is_repeat = keys[:, 1:] == keys[:, :-1]
        keys[:, 1:][is_repeat] = NO_WITNESS
        return Witnesses(np.sort(keys)[:, :MAX_WITNESSES])

    def without(self, gone: Integers) -> "Witnesses":
        """Return the witnesses less the texts whose keys are in `gone`."""
        return Witnesses(np.sort(np.where(np.isin(self.keys, gone), NO_WITNESS, self.keys)))

    def take(self, terms: NDArray[np.intp]) -> "Witnesses":
        """Return the witnesses of only the terms at the indices `terms`."""
        return Witnesses(self.keys[terms])
