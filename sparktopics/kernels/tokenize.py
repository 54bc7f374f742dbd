"""Splitting UTF-8 texts into pieces, and numbering the distinct ones, so that Python sees each piece only once.

A piece is a run of bytes between separators, such as ASCII spaces and punctuation. It is usually one word, but in a
script without spaces it may be a paragraph. A word that is hyphenated across lines is one piece.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import Integers

Bytes = NDArray[np.uint8]

_SPACE, _TAB, _HYPHEN, _RETURN, _NEWLINE = b" \t-\r\n"
_FNV_OFFSET_BASIS = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)


class Pieces(NamedTuple):
    """The pieces of D texts.

    Attributes:
        indptr: Where each text's pieces start in `numbers`, and where the last text's end (D + 1).
        numbers: Each piece's index among the distinct ones.
        distinct: The distinct pieces in order of first appearance, each followed by a space.
    """

    indptr: Integers
    numbers: NDArray[np.int32]
    distinct: Bytes


def split_pieces(text: Bytes, offsets: Integers, byte_map: Bytes) -> Pieces:
    """Split texts into pieces.

    Args:
        text: The bytes of D texts, end to end.
        offsets: D + 1 positions. Text d is text[offsets[d] : offsets[d + 1]].
        byte_map: For each of the 256 bytes, what it becomes in a piece, such as its lower case; or 0 for a separator.

    Returns:
        Every text's pieces.
    """
    # Distinct pieces grow about as the root of the text, and a small table stays in the CPU's cache.
    table_size = 32 << (int(offsets[-1] - offsets[0]).bit_length() // 2)
    while True:
        is_done, pieces = _try_split(text, offsets, byte_map, table_size)
        if is_done:
            return pieces
        table_size *= 4


@helper
def _skip_hyphenation(text: Bytes, at: int, end: int) -> int:
    """Return where a word goes on if it is hyphenated across lines at position `at`; otherwise `at`."""
    after = at + (text[at] == _HYPHEN)
    if after == at and not (at >= 2 and text[at - 2] == 0xC2 and text[at - 1] == 0xAD):  # nor after a soft hyphen
        return at
    after += after < end and text[after] == _RETURN
    if after == end or text[after] != _NEWLINE:
        return at
    after += 1
    while after < end and (text[after] == _SPACE or text[after] == _TAB):
        after += 1
    return after


@kernel
def _try_split(text: Bytes, offsets: Integers, byte_map: Bytes, table_size: int) -> tuple[bool, Pieces]:
    """Split as `split_pieces` does, with a hash table whose size is a power of two.

    It gives up when the table is half full, and then returns False with unfinished pieces.
    """
    max_bytes = offsets[-1] - offsets[0] + len(offsets)
    indptr = np.zeros(len(offsets), np.int64)
    numbers = np.empty(max_bytes // 2 + 1, np.int32)
    distinct = np.empty(max_bytes, np.uint8)
    distinct_starts = np.zeros(table_size, np.int64)
    table = np.zeros(table_size, np.int32)  # open addressing: a piece's number plus one, or 0 in an empty bucket
    n_pieces = n_distinct = 0
    for d in range(len(offsets) - 1):
        at, end = offsets[d], offsets[d + 1]
        while at < end:
            # Copy the next piece to the end of `distinct`, where it stays only if it is new, and hash it by FNV-1a.
            first = last = distinct_starts[n_distinct]
            code = _FNV_OFFSET_BASIS
            while at < end:
                letter = byte_map[text[np.uint64(at)]]
                if letter:
                    distinct[np.uint64(last)] = letter
                    code = (code ^ letter) * _FNV_PRIME
                    last += 1
                    at += 1
                    continue
                may_be_hyphenation = text[at] == _HYPHEN or text[at] == _RETURN or text[at] == _NEWLINE
                if not may_be_hyphenation or last == first or _skip_hyphenation(text, at, end) == at:
                    break
                at = _skip_hyphenation(text, at, end)
            at += 1
            if last == first:
                continue

            # Probe until a bucket is empty or holds the same bytes.
            bucket = np.int64(code >> np.uint64(24)) & (table_size - 1)
            while table[bucket]:
                other = distinct_starts[table[bucket] - 1]
                if distinct_starts[table[bucket]] - other == last - first + 1:
                    differences = 0
                    for i in range(last - first):
                        differences |= distinct[np.uint64(other + i)] ^ distinct[np.uint64(first + i)]
                    if not differences:
                        break
                bucket = (bucket + 1) & (table_size - 1)
            if not table[bucket]:
                n_distinct += 1
                if 2 * n_distinct > table_size:
                    return False, Pieces(indptr, numbers, distinct)
                distinct[last] = _SPACE
                distinct_starts[n_distinct] = last + 1
                table[bucket] = n_distinct
            numbers[n_pieces] = table[bucket] - 1
            n_pieces += 1
        indptr[d + 1] = n_pieces
    return True, Pieces(indptr, numbers[:n_pieces], distinct[: distinct_starts[n_distinct]])
