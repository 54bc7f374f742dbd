"""Passages that many documents repeat word for word, such as a licence or a disclaimer."""

import zlib

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.chance import STRIDE
from sparktopics.kernels.sparse import Integers
from sparktopics.text.tokens import Tokens

#: A passage is known by its runs of this many terms. Shorter runs also recur in ordinary prose.
RUN = 10
_LEAST_SHARE, _LEAST_DOCUMENTS = 0.05, 10
#: A document that would be left with fewer tokens keeps its passages: they are what it says.
_LEAST_LEFT = 5
#: If that goes for more than this share of those with any, the corpus is made of such passages: none is a notice.
_MOST_EMPTIED = 0.25


def find_notices(sample: Tokens) -> tuple[int, ...]:
    """The hashes of the runs that a twentieth of the documents have."""
    hashes, places = _runs(sample)
    order = np.argsort(hashes, kind="stable")
    hashes, owners = hashes[order], sample.owners[places[order]]
    is_new = (hashes != np.roll(hashes, 1)) | (owners != np.roll(owners, 1))
    distinct, documents = np.unique(hashes[is_new], return_counts=True)
    notices = tuple(distinct[documents >= max(_LEAST_SHARE * len(sample.language), _LEAST_DOCUMENTS)].tolist())
    left = _left(sample, _covered(sample, notices)) if notices else sample.sizes
    has_notice = left < sample.sizes
    return notices if (has_notice & (left < _LEAST_LEFT)).sum() <= _MOST_EMPTIED * has_notice.sum() else ()


def without_notices(tokens: Tokens, notices: tuple[int, ...]) -> Tokens:
    if not notices:
        return tokens
    is_covered = _covered(tokens, notices)
    return tokens.where(~is_covered | (_left(tokens, is_covered) < _LEAST_LEFT)[tokens.owners])


def _runs(tokens: Tokens) -> tuple[NDArray[np.uint64], Integers]:
    """The hash of each run within a document, and its first token."""
    codes = np.array([zlib.crc32(term.encode(errors="replace")) for term in tokens.terms], np.uint64)
    codes, owners = codes[tokens.term_of][tokens.words], tokens.owners
    count = max(len(codes) - RUN + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(RUN):
        hashes = hashes * STRIDE + codes[offset : offset + count]
    places = np.flatnonzero(owners[:count] == owners[RUN - 1 :])
    return hashes[places], places


def _covered(tokens: Tokens, notices: tuple[int, ...]) -> NDArray[np.bool_]:
    (hashes, places), known = _runs(tokens), np.array(notices, np.uint64)
    firsts, is_covered = (
        places[known[np.searchsorted(known, hashes) % len(known)] == hashes],
        np.zeros(len(tokens.words), np.bool_),
    )
    for offset in range(RUN):
        is_covered[firsts + offset] = True
    return is_covered


def _left(tokens: Tokens, is_covered: NDArray[np.bool_]) -> Integers:
    return np.bincount(tokens.owners[~is_covered], minlength=len(tokens.language))
