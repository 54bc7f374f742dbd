"""Runs of terms, and which of them several documents share."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Integers
from sparktopics.kernels.rng import STRIDE
from sparktopics.text.tokens import Tokens

Hashes = NDArray[np.uint64]


def term_hashes(terms: Iterable[str]) -> Hashes:
    """32 bits each, the same in every process."""
    return np.array([zlib.crc32(term.encode(errors="replace")) for term in terms], np.uint64)


def runs_of(tokens: Tokens, length: int) -> tuple[Hashes, Integers]:
    """The hash of each run of `length` terms within a document, and its first token."""
    codes, owners = term_hashes(tokens.terms)[tokens.term_of][tokens.words], tokens.row_ids
    count = max(len(codes) - length + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(length):
        hashes = hashes * STRIDE + codes[offset : offset + count]
    places = np.flatnonzero(owners[:count] == owners[length - 1 :])
    return hashes[places], places


def shared_runs(tokens: Tokens, length: int, least_documents: float) -> Hashes:
    """The hashes, ascending, of the runs that so many documents have."""
    hashes, places = runs_of(tokens, length)
    order = np.argsort(hashes, kind="stable")
    hashes, owners = hashes[order], tokens.row_ids[places[order]]
    is_new = (hashes != np.roll(hashes, 1)) | (owners != np.roll(owners, 1))
    distinct, documents = np.unique(hashes[is_new], return_counts=True)
    return distinct[documents >= least_documents]


def covered_by(tokens: Tokens, length: int, runs: Hashes) -> NDArray[np.bool_]:
    """By token: whether it lies in one of the `runs`, which ascend."""
    is_covered = np.zeros(len(tokens.words), np.bool_)
    if len(runs):
        hashes, places = runs_of(tokens, length)
        firsts = places[runs[np.searchsorted(runs, hashes) % len(runs)] == hashes]
        for offset in range(length):
            is_covered[firsts + offset] = True
    return is_covered


def tokens_outside(tokens: Tokens, is_covered: NDArray[np.bool_]) -> Integers:
    """By document."""
    return np.bincount(tokens.row_ids[~is_covered], minlength=len(tokens.language))


def own_tokens(tokens: Tokens, length: int) -> Integers:
    """By document: its tokens that lie in no run of `length` that another has too. A shorter text is one run."""
    own = tokens_outside(tokens, covered_by(tokens, length, shared_runs(tokens, length, 2)))
    for size in range(1, length):
        short = tokens.take(rows := np.flatnonzero(tokens.lengths == size))
        own[rows] = tokens_outside(short, covered_by(short, size, shared_runs(short, size, 2)))
    return own
