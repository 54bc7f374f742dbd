"""A batch of documents as numbered words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.sparse import Integers

NO_LANGUAGE = -1


class Tokens(NamedTuple):
    """The numbers hold within the batch only. Several words may share a term."""

    starts: Integers  # D + 1: where each document's tokens start
    words: NDArray[np.int32]  # each token's word
    term_of: NDArray[np.int32]  # by word
    displays: Sequence[str]  # by word
    terms: Sequence[str]
    language: NDArray[np.int8]  # by document: an index into LANGUAGES, or NO_LANGUAGE

    @property
    def owners(self) -> Integers:
        """Each token's document."""
        return np.repeat(np.arange(len(self.language)), self.starts[1:] - self.starts[:-1])


def given_tokens(lists: pa.Array) -> Tokens:
    """Take lists of strings as they are, less the nulls."""
    flat = lists.flatten()
    starts = np.concatenate([[0], np.cumsum(lists.value_lengths().fill_null(0).to_numpy())])
    if flat.null_count:
        starts = np.searchsorted(np.flatnonzero(flat.is_valid().to_numpy(zero_copy_only=False)), starts)
    encoded = flat.drop_null().dictionary_encode()
    terms = encoded.dictionary.to_pylist()
    language = np.full(len(lists), NO_LANGUAGE, np.int8)
    return Tokens(starts, encoded.indices.to_numpy(), np.arange(len(terms), dtype=np.int32), terms, terms, language)
