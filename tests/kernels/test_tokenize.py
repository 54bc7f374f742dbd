import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sparktopics.kernels.csr import sizes_to_offsets
from sparktopics.kernels.tokenize import split_pieces

BYTE_MAP = np.array([ord(chr(byte).lower()) if chr(byte) in "abAB" else 0 for byte in range(256)], np.uint8)


@given(st.lists(st.text("abAB -\r\n.", max_size=30), max_size=8))
def test_pieces_match_a_regular_expression(texts):
    data = np.frombuffer("".join(texts).encode(), np.uint8)
    offsets = sizes_to_offsets(np.array([len(text) for text in texts], np.int64))
    pieces = split_pieces(data, offsets, BYTE_MAP)
    distinct = pieces.distinct.tobytes().decode().split()
    assert len(distinct) == len(set(distinct))
    for text, first, last in zip(texts, pieces.indptr, pieces.indptr[1:], strict=False):
        joined = re.sub(r"(?<=[ab])(-\r?\n *)+", "", text.lower())
        assert [distinct[number] for number in pieces.numbers[first:last]] == re.findall("[ab]+", joined)
