"""Shingles, by which text that documents share is found.

A shingle is a run of a fixed number of consecutive terms within one document. It is known by a 64-bit hash.
"""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Integers
from sparktopics.kernels.rng import STRIDE
from sparktopics.text.tokens import Tokens

Hashes = NDArray[np.uint64]


def term_hashes(terms: Iterable[str]) -> Hashes:
    """Return a 32-bit hash of each of `terms`. Unlike Python's `hash`, it is the same in every process."""
    return np.array([zlib.crc32(term.encode(errors="replace")) for term in terms], np.uint64)


def _hash_shingles(tokens: Tokens, length: int) -> tuple[Hashes, Integers]:
    """Return the hash of each shingle of `length` terms, and the position of its first token."""
    token_hashes = term_hashes(tokens.terms)[tokens.word_terms][tokens.words]
    n_windows = max(len(token_hashes) - length + 1, 0)
    hashes = np.zeros(n_windows, np.uint64)
    for offset in range(length):
        hashes = hashes * STRIDE + token_hashes[offset : offset + n_windows]
    documents = tokens.row_ids
    starts = np.flatnonzero(documents[:n_windows] == documents[length - 1 :])  # of windows within one document
    return hashes[starts], starts


def shared_shingles(tokens: Tokens, length: int, min_documents: float) -> Hashes:
    """Return the hashes, ascending, of the shingles of `length` terms that are in at least `min_documents`."""
    hashes, starts = _hash_shingles(tokens, length)
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    documents = tokens.row_ids[starts[order]]
    is_first_in_document = (hashes != np.roll(hashes, 1)) | (documents != np.roll(documents, 1))
    distinct, document_counts = np.unique(hashes[is_first_in_document], return_counts=True)
    return distinct[document_counts >= min_documents]


def covered_by(tokens: Tokens, length: int, shingles: Hashes) -> NDArray[np.bool_]:
    """Return whether each token lies in one of `shingles`: hashes, ascending, of shingles of `length` terms."""
    is_covered = np.zeros(len(tokens.words), np.bool_)
    if len(shingles):
        hashes, starts = _hash_shingles(tokens, length)
        nearest = shingles[np.searchsorted(shingles, hashes) % len(shingles)]
        matching_starts = starts[nearest == hashes]
        for offset in range(length):
            is_covered[matching_starts + offset] = True
    return is_covered


def count_uncovered(tokens: Tokens, is_covered: NDArray[np.bool_]) -> Integers:
    """Count each document's `tokens` that are not marked in `is_covered`."""
    return np.bincount(tokens.row_ids[~is_covered], minlength=len(tokens.language))


def count_unshared_tokens(tokens: Tokens, length: int) -> Integers:
    """Count each document's tokens that lie in no shingle which another document of the batch has too.

    Args:
        tokens: The batch.
        length: The terms in a shingle. A shorter document is one shingle, and is compared with those of its length.

    Returns:
        One count for each document.
    """
    counts = _count_unshared(tokens, length)
    for short_length in range(1, length):
        rows = np.flatnonzero(tokens.lengths == short_length)
        counts[rows] = _count_unshared(tokens.take(rows), short_length)
    return counts


def _count_unshared(tokens: Tokens, length: int) -> Integers:
    shared = shared_shingles(tokens, length, min_documents=2)
    return count_uncovered(tokens, covered_by(tokens, length, shared))
