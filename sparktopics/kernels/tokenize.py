"""Cuts UTF-8 texts into pieces and numbers the distinct ones, so that Python sees each piece once."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import Integers

Bytes = NDArray[np.uint8]

_SPACE, _TAB, _HYPHEN, _RETURN, _NEWLINE = b" \t-\r\n"


@helper
def _past_line_break(text: Bytes, at: int, end: int) -> int:
    """Where a word goes on if it is hyphenated across lines at `at`; otherwise `at`."""
    after = at + (text[at] == _HYPHEN)
    if after == at and not (at >= 2 and text[at - 2] == 0xC2 and text[at - 1] == 0xAD):  # a soft hyphen
        return at
    after += after < end and text[after] == _RETURN
    if after == end or text[after] != _NEWLINE:
        return at
    after += 1
    while after < end and (text[after] == _SPACE or text[after] == _TAB):
        after += 1
    return after


def split(text: Bytes, offsets: Integers, spelling: Bytes) -> tuple[Integers, NDArray[np.int32], Bytes]:
    """Split text[offsets[d]:offsets[d + 1]] at the bytes that `spelling` maps to 0, and respell the others.

    Returns where each text's pieces start, each piece's number, and the distinct pieces, each followed by a space.
    """
    size = 32 << (int(offsets[-1] - offsets[0]).bit_length() // 2)
    while True:  # distinct pieces grow about as the root of the text, and a small table stays in the CPU's cache
        is_done, starts, numbers, distinct = _split(text, offsets, spelling, size)
        if is_done:
            return starts, numbers, distinct
        size *= 4


@kernel
def _split(
    text: Bytes, offsets: Integers, spelling: Bytes, size: int
) -> tuple[bool, Integers, NDArray[np.int32], Bytes]:
    """Gives up when its hash table, whose `size` is a power of two, is half full."""
    most = (offsets[-1] - offsets[0] + len(offsets)) // 2 + 1
    starts, numbers = np.zeros(len(offsets), np.int64), np.empty(most, np.int32)
    distinct, bounds = np.empty(offsets[-1] - offsets[0] + len(offsets), np.uint8), np.zeros(size, np.int64)
    table = np.zeros(size, np.int32)  # open addressing; a piece's number plus one
    pieces = known = 0
    for d in range(len(offsets) - 1):
        at, end = offsets[d], offsets[d + 1]
        while at < end:
            first = last = bounds[known]
            code = np.uint64(0xCBF29CE484222325)  # FNV-1a
            while at < end:
                letter = spelling[text[np.uint64(at)]]
                if letter:
                    distinct[np.uint64(last)], code = letter, (code ^ letter) * np.uint64(0x100000001B3)
                    last, at = last + 1, at + 1
                    continue
                may_break = text[at] == _HYPHEN or text[at] == _RETURN or text[at] == _NEWLINE
                if not may_break or last == first or _past_line_break(text, at, end) == at:
                    break
                at = _past_line_break(text, at, end)
            at += 1
            if last == first:
                continue
            place = np.int64(code >> np.uint64(24)) & (size - 1)
            while table[place]:
                other = bounds[table[place] - 1]
                if bounds[table[place]] - other == last - first + 1:
                    differences = 0
                    for i in range(last - first):
                        differences |= distinct[np.uint64(other + i)] ^ distinct[np.uint64(first + i)]
                    if not differences:
                        break
                place = (place + 1) & (size - 1)
            if not table[place]:
                known += 1
                if 2 * known > size:
                    return False, starts, numbers, distinct
                distinct[last], bounds[known], table[place] = _SPACE, last + 1, known
            numbers[pieces] = table[place] - 1
            pieces += 1
        starts[d + 1] = pieces
    return True, starts, numbers[:pieces], distinct[: bounds[known]]
