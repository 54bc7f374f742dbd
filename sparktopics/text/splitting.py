"""Splitting a batch of plain texts into tokens.

A kernel cuts the bytes into pieces at ASCII spaces and punctuation. All that takes knowledge of Unicode or of a
language is then done once for each distinct piece, by a `WordFinder`.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.config.limits import MAX_DOCUMENT_BYTES
from sparktopics.errors import InputError
from sparktopics.kernels.csr import Integers, concat_ranges, sizes_to_offsets
from sparktopics.kernels.tokenize import Bytes, split_pieces
from sparktopics.text.language_id import LANGUAGE_ID, label_languages
from sparktopics.text.languages import LANGUAGES
from sparktopics.text.rules import Language, Word
from sparktopics.text.tokens import Tokens
from sparktopics.text.words import WordFinder

Texts: TypeAlias = Sequence[str | bytes | None] | pa.Array


def _map_byte(byte: int) -> int:
    """Return what `byte` becomes in a piece, or 0 if it separates pieces."""
    if byte > 127:  # part of a character outside ASCII
        return byte
    character = chr(byte)
    is_kept = character.isalnum() or character in "'\\"  # the backslash marks a TeX command
    return ord(character.lower()) if is_kept else 0


_BYTE_MAP = np.array([_map_byte(byte) for byte in range(256)], np.uint8)
#: A finder, with the words that it has cached, outlives its analyser, of which each Spark task unpickles a new copy.
_cached_word_finder = lru_cache(maxsize=len(LANGUAGES))(WordFinder)


class _AllWords(NamedTuple):
    """Every word of a batch of D texts, before those that make no term are dropped."""

    indptr: Integers  # D + 1: where each text starts in `numbers`
    numbers: NDArray[np.int32]  # each occurrence's index in `distinct`
    distinct: list[Word]


def encode_utf8(texts: Texts) -> pa.Array:
    """Return `texts` as an Arrow array of large_binary, with empty texts for nulls.

    Raises:
        InputError: A text that is not in an Arrow array has more than `MAX_DOCUMENT_BYTES`.
    """
    if isinstance(texts, pa.Array):
        return texts.cast(pa.large_binary()).fill_null(b"")
    encoded = [text.encode(errors="replace") if isinstance(text, str) else text or b"" for text in texts]
    sizes = [len(text) for text in encoded]
    longest = max(sizes, default=0)
    if longest > MAX_DOCUMENT_BYTES:
        raise InputError(f"A text may have {MAX_DOCUMENT_BYTES:,} bytes, but one has {longest:,}. Split it.")
    # `pa.array` would import pandas, which takes longer than loading a model.
    offsets = sizes_to_offsets(np.array(sizes, np.int64))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_binary(), len(encoded), buffers)


def tokenise(texts: pa.Array, languages: tuple[Language, ...], added_stop_words: tuple[str, ...]) -> Tokens:
    """Turn plain texts into tokens.

    Args:
        texts: As `encode_utf8` gives them.
        languages: A script gets the rules of the first of these that is written in it.
        added_stop_words: Words whose terms are dropped, besides the languages' stop words.

    Returns:
        One document for each text.
    """
    data, offsets = _buffers(texts)
    return _tokenise_bytes(data, offsets, _cached_word_finder(languages, added_stop_words))


def tokenise_middles(texts: pa.Array) -> Tokens:
    """Tokenise a sample from the middle of each of `texts`, from which to tell its language.

    No language's rules apply, so words stay as they are written, and function words are kept.
    """
    data, offsets = _buffers(texts)
    sizes = np.minimum(np.diff(offsets), LANGUAGE_ID.sample_bytes)
    middles = data[concat_ranges((offsets[:-1] + offsets[1:] - sizes) // 2, sizes)]
    middles.flags.writeable = False  # as Arrow's buffers are, or the kernel would compile again
    return _tokenise_bytes(middles, sizes_to_offsets(sizes), _cached_word_finder((), ()))


def _buffers(texts: pa.Array) -> tuple[Bytes, Integers]:
    """Return the bytes of a large_binary array, without copying them, and the D + 1 offsets of its texts."""
    _, offset_buffer, data_buffer = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset : texts.offset + len(texts) + 1].copy()
    return np.frombuffer(memoryview(data_buffer or b"").toreadonly(), np.uint8), offsets


def _tokenise_bytes(data: Bytes, offsets: Integers, finder: WordFinder) -> Tokens:
    """Find the texts' words, label each text's language by them, and keep those that make a term."""
    words = _find_words(data, offsets, finder)

    term_numbers = dict.fromkeys(["", *finder.stop_terms], -1)
    n_dropped = len(term_numbers)
    word_terms = np.array(
        [term_numbers.setdefault(word.term, len(term_numbers) - n_dropped) for word in words.distinct], np.int32
    )
    has_term = word_terms >= 0
    kept = np.flatnonzero(has_term[words.numbers])
    new_word_numbers = np.cumsum(has_term, dtype=np.int32) - 1
    return Tokens(
        indptr=np.searchsorted(kept, words.indptr),
        words=new_word_numbers[words.numbers[kept]],
        is_adjacent=kept == np.roll(kept, 1) + 1,
        word_terms=word_terms[has_term],
        displays=[word.display for word in compress(words.distinct, has_term)],
        terms=list(term_numbers)[n_dropped:],
        language=label_languages(words.indptr, words.numbers, words.distinct),
    )


def _find_words(data: Bytes, offsets: Integers, finder: WordFinder) -> _AllWords:
    """Split texts into pieces, and replace each piece by its words, of which it may have any number."""
    pieces = split_pieces(data, offsets, _BYTE_MAP)
    distinct_pieces = pieces.distinct.tobytes().decode(errors="replace").split(" ")[:-1]
    words_by_piece = finder.find_words(distinct_pieces)

    word_numbers: dict[Word, int] = {}
    numbered = np.array(
        [word_numbers.setdefault(word, len(word_numbers)) for word in chain.from_iterable(words_by_piece)], np.int32
    )
    piece_sizes = np.fromiter(map(len, words_by_piece), np.int64, len(words_by_piece))
    sizes = piece_sizes[pieces.numbers]
    return _AllWords(
        indptr=sizes_to_offsets(sizes)[pieces.indptr],
        numbers=numbered[concat_ranges(sizes_to_offsets(piece_sizes)[pieces.numbers], sizes)],
        distinct=list(word_numbers),
    )
