"""`Tokens`: a batch of analysed documents, held in arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.config.limits import MAX_TOKEN_CHARACTERS
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR, Integers, concat_ranges, count_pairs, sizes_to_offsets

#: The language of a document that has no words, or that came as a list of tokens.
NO_LANGUAGE = -1


class Tokens(NamedTuple):
    """The tokens of D documents, in the order of their texts.

    A token points to its word ("libraries"), and a word to its term ("librari"), which several words may share. Words
    and terms are numbered within this batch only: they are not a vocabulary's numbers.

    Attributes:
        indptr: Where each document's tokens start, and where the last one's end (D + 1).
        words: By token: its word's index.
        is_adjacent: By token: whether it came right after the token before it, with no dropped word between them.
        word_terms: By word: its term's index.
        displays: By word: its spelling, as it is shown to people.
        terms: The distinct terms.
        language: By document: an index into `LANGUAGES`, or `NO_LANGUAGE`.
    """

    indptr: Integers
    words: NDArray[np.int32]
    is_adjacent: NDArray[np.bool_]
    word_terms: NDArray[np.int32]
    displays: Sequence[str]
    terms: Sequence[str]
    language: NDArray[np.int8]

    @staticmethod
    def stack(parts: "Sequence[Tokens]") -> "Tokens":
        """Join `parts`, of which there must be at least one, into one batch, and number its words and terms anew."""
        term_numbers: dict[str, int] = {}
        word_numbers: dict[tuple[int, str], int] = {}  # by the word's term and spelling
        renumbered = []
        for part in parts:
            new_terms = np.array([term_numbers.setdefault(term, len(term_numbers)) for term in part.terms], np.int32)
            words = zip(new_terms[part.word_terms].tolist(), part.displays, strict=True)
            new_words = np.array([word_numbers.setdefault(word, len(word_numbers)) for word in words], np.int32)
            renumbered.append(new_words[part.words])
        return Tokens(
            indptr=sizes_to_offsets(np.concatenate([part.lengths for part in parts])),
            words=np.concatenate(renumbered),
            is_adjacent=np.concatenate([part.is_adjacent for part in parts]),
            word_terms=np.array([term for term, _ in word_numbers], np.int32),
            displays=[display for _, display in word_numbers],
            terms=list(term_numbers),
            language=np.concatenate([part.language for part in parts]),
        )

    @property
    def lengths(self) -> Integers:
        """The number of tokens in each document."""
        return self.indptr[1:] - self.indptr[:-1]

    @property
    def row_ids(self) -> Integers:
        """Each token's document."""
        return np.repeat(np.arange(len(self.language)), self.lengths)

    def term_counts(self) -> CSR:
        """Return how often each document has each term (D x the batch's terms)."""
        return count_pairs(self.row_ids, self.word_terms[self.words], len(self.language))

    def take(self, rows: NDArray[Any]) -> "Tokens":
        """Return the documents at the indices `rows`, in that order."""
        starts = self.indptr[rows]
        lengths = self.indptr[rows + 1] - starts
        return self._select(concat_ranges(starts, lengths), sizes_to_offsets(lengths), self.language[rows])

    def where(self, keep: NDArray[np.bool_]) -> "Tokens":
        """Return the same documents with only the tokens marked in `keep` (one flag per token)."""
        kept = np.flatnonzero(keep)
        with_gaps = self._replace(is_adjacent=self.is_adjacent & np.roll(keep, 1))
        return with_gaps._select(kept, np.searchsorted(kept, self.indptr), self.language)

    def _select(self, positions: Integers, indptr: Integers, language: NDArray[np.int8]) -> "Tokens":
        """Return a batch of the tokens at `positions`, with just the words and terms that they use."""
        used_words, new_words = np.unique(self.words[positions], return_inverse=True)
        used_terms, new_terms = np.unique(self.word_terms[used_words], return_inverse=True)
        return Tokens(
            indptr=indptr,
            words=new_words.astype(np.int32),
            is_adjacent=self.is_adjacent[positions],
            word_terms=new_terms.astype(np.int32),
            displays=[self.displays[word] for word in used_words.tolist()],
            terms=[self.terms[term] for term in used_terms.tolist()],
            language=language,
        )


def tokens_from_lists(lists: pa.Array) -> Tokens:
    """Take documents that the user has tokenised. Each string is its own word and term, exactly as it is.

    Args:
        lists: An Arrow array with a list of strings for each document. A null list is empty, and null strings are
            left out.

    Returns:
        The documents, with `NO_LANGUAGE`. No token counts as following another, so they form no phrases.

    Raises:
        InputError: A string has more than `MAX_TOKEN_CHARACTERS`.
    """
    strings = lists.flatten()
    indptr = np.concatenate([[0], np.cumsum(lists.value_lengths().fill_null(0).to_numpy())])
    if strings.null_count:
        kept = np.flatnonzero(strings.is_valid().to_numpy(zero_copy_only=False))
        indptr = np.searchsorted(kept, indptr)
    encoded = strings.drop_null().dictionary_encode()
    terms = encoded.dictionary.to_pylist()
    longest = max(terms, key=len, default="")
    if len(longest) > MAX_TOKEN_CHARACTERS:
        raise InputError(
            f"A token may have {MAX_TOKEN_CHARACTERS:,} characters, but {longest[:30]!r}... has {len(longest):,}."
        )
    return Tokens(
        indptr=indptr,
        words=encoded.indices.to_numpy(),
        is_adjacent=np.zeros(len(encoded), np.bool_),
        word_terms=np.arange(len(terms), dtype=np.int32),
        displays=terms,
        terms=terms,
        language=np.full(len(lists), NO_LANGUAGE, np.int8),
    )
