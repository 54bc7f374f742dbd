"""A batch of documents as numbered words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.config.limits import MAX_TOKEN_CHARACTERS
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR, Integers, concat_ranges, count_pairs, offsets_of

NO_LANGUAGE = -1


class Tokens(NamedTuple):
    """The numbers hold within the batch only. Several words may share a term."""

    indptr: Integers  # D + 1: where each document's tokens start
    words: NDArray[np.int32]  # each token's word
    follows: NDArray[np.bool_]  # by token: no other word stood between it and the token before
    term_of: NDArray[np.int32]  # by word
    displays: Sequence[str]  # by word
    terms: Sequence[str]
    language: NDArray[np.int8]  # by document: an index into LANGUAGES, or NO_LANGUAGE

    @staticmethod
    def stack(parts: "Sequence[Tokens]") -> "Tokens":
        terms: dict[str, int] = {}
        words: dict[tuple[int, str], int] = {}
        renumbered = []
        for part in parts:
            term_of = np.array([terms.setdefault(term, len(terms)) for term in part.terms], np.int32)[part.term_of]
            numbers = [words.setdefault(word, len(words)) for word in zip(term_of.tolist(), part.displays, strict=True)]
            renumbered.append(np.array(numbers, np.int32)[part.words])
        sizes, follows, language = map(
            np.concatenate, zip(*((p.lengths, p.follows, p.language) for p in parts), strict=True)
        )
        term_of, displays = np.array([term for term, _ in words], np.int32), [display for _, display in words]
        return Tokens(offsets_of(sizes), np.concatenate(renumbered), follows, term_of, displays, list(terms), language)

    @property
    def lengths(self) -> Integers:
        return self.indptr[1:] - self.indptr[:-1]

    @property
    def row_ids(self) -> Integers:
        """Each token's document."""
        return np.repeat(np.arange(len(self.language)), self.lengths)

    def term_counts(self) -> CSR:
        """Documents x the batch's terms."""
        return count_pairs(self.row_ids, self.term_of[self.words], len(self.language))

    def take(self, rows: NDArray[Any]) -> "Tokens":
        firsts, sizes = self.indptr[rows], self.indptr[rows + 1] - self.indptr[rows]
        return self._only(concat_ranges(firsts, sizes), offsets_of(sizes), self.language[rows])

    def where(self, keep: NDArray[np.bool_]) -> "Tokens":
        kept = np.flatnonzero(keep)
        return self._replace(follows=self.follows & np.roll(keep, 1))._only(
            kept, np.searchsorted(kept, self.indptr), self.language
        )

    def _only(self, tokens: Integers, starts: Integers, language: NDArray[np.int8]) -> "Tokens":
        """With just the words and terms that these tokens use."""
        used, words = np.unique(self.words[tokens], return_inverse=True)
        terms, term_of = np.unique(self.term_of[used], return_inverse=True)
        displays, names = [self.displays[word] for word in used.tolist()], [self.terms[t] for t in terms.tolist()]
        return Tokens(
            starts, words.astype(np.int32), self.follows[tokens], term_of.astype(np.int32), displays, names, language
        )


def tokens_from_lists(lists: pa.Array) -> Tokens:
    """Take lists of strings as they are, less the nulls."""
    flat = lists.flatten()
    starts = np.concatenate([[0], np.cumsum(lists.value_lengths().fill_null(0).to_numpy())])
    if flat.null_count:
        starts = np.searchsorted(np.flatnonzero(flat.is_valid().to_numpy(zero_copy_only=False)), starts)
    encoded = flat.drop_null().dictionary_encode()
    terms, follows = encoded.dictionary.to_pylist(), np.zeros(len(encoded), np.bool_)
    if len(longest := max(terms, key=len, default="")) > MAX_TOKEN_CHARACTERS:
        raise InputError(
            f"A token may have {MAX_TOKEN_CHARACTERS:,} characters, but {longest[:30]!r}... has {len(longest):,}."
        )
    language = np.full(len(lists), NO_LANGUAGE, np.int8)
    return Tokens(
        starts, encoded.indices.to_numpy(), follows, np.arange(len(terms), dtype=np.int32), terms, terms, language
    )
