"""Texts to terms, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.sparse import Integers, ranges, starts_of
from sparktopics.kernels.splitting import Bytes, split
from sparktopics.text.languages import LANGUAGES, UNDETERMINED, Word
from sparktopics.text.notices import without_notices
from sparktopics.text.stop_words import default_stop_words
from sparktopics.text.tokens import NO_LANGUAGE, Tokens
from sparktopics.text.words import WordFinder

#: Raise this with any change that gives a text other terms.
RULES_VERSION = 1

# The kernel cuts at ASCII spaces and punctuation. All that takes knowledge of Unicode is done once per distinct piece.
_SPELLING = np.array(
    [
        byte if byte > 127 else ord(chr(byte).lower()) * (chr(byte).isalnum() or chr(byte) in "'\\")
        for byte in range(256)
    ],
    np.uint8,
)
#: A finder outlives its analyser, of which each Spark task unpickles a new copy.
_word_finder = lru_cache(maxsize=2)(WordFinder)


@dataclass(frozen=True)
class Analyser:
    language: str
    stop_words: frozenset[str]
    notices: tuple[int, ...] = ()  # as `find_notices` gives them
    made_with: dict[str, str] | None = field(default=None, compare=False)  # the fingerprint, if it was stored

    @staticmethod
    def standard(language: str = "auto") -> "Analyser":
        return Analyser(language, default_stop_words())

    @staticmethod
    def fingerprint() -> dict[str, str]:
        """What decides a word's term, besides the settings."""
        tools = ("pystemmer", "pymorphy3-dicts-ru", "rjieba")
        return {"rules": str(RULES_VERSION)} | {tool: version(tool) for tool in tools}

    def analyse(self, texts: Sequence[str | None] | pa.Array) -> Tokens:
        starts, pieces, distinct = split(*_utf8(texts), _SPELLING)
        finder = _word_finder(self.language, self.stop_words)
        by_piece = finder.words_in(distinct.tobytes().decode(errors="replace").split(" ")[:-1])
        numbers: dict[Word, int] = {}
        numbered = np.array(
            [numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(by_piece)], np.int32
        )
        sizes = np.fromiter(map(len, by_piece), np.int64, len(by_piece))
        words = numbered[ranges(starts_of(sizes)[pieces], sizes[pieces])]
        starts = starts_of(sizes[pieces])[starts]

        terms = {"": -1}
        term_of = np.array([terms.setdefault(word.term, len(terms) - 1) for word in numbers], np.int32)
        language = _languages(starts, words, list(numbers))
        is_term = term_of >= 0
        kept = np.flatnonzero(is_term[words])
        renumbered = np.cumsum(is_term, dtype=np.int32) - 1
        displays = [word.display for word in numbers if word.term]
        starts, follows = np.searchsorted(kept, starts), kept == np.roll(kept, 1) + 1
        tokens = Tokens(starts, renumbered[words[kept]], follows, term_of[is_term], displays, list(terms)[1:], language)
        return without_notices(tokens, self.notices)


def _utf8(texts: Sequence[str | None] | pa.Array) -> tuple[Bytes, Integers]:
    """The texts end to end, and where each starts."""
    if isinstance(texts, pa.Array):
        array = texts.cast(pa.large_binary()).fill_null(b"")
        _, offsets, data = array.buffers()
        bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1].copy()
    else:
        encoded = [(text or "").encode(errors="replace") for text in texts]
        data, bounds = b"".join(encoded), starts_of(np.array([len(text) for text in encoded], np.int64))
    return np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), bounds


def _languages(starts: Integers, tokens: NDArray[np.int32], words: list[Word]) -> NDArray[np.int8]:
    """The language of each document's main script, unless a long text lacks that language's commonest words."""
    documents, kinds = len(starts) - 1, 2 * len(LANGUAGES)
    kind_of = np.array([2 * word.language + word.is_telltale for word in words], np.int8)
    cells = np.repeat(np.arange(documents) * kinds, starts[1:] - starts[:-1]) + kind_of[tokens]
    counts = np.bincount(cells, minlength=documents * kinds).reshape(documents, len(LANGUAGES), 2)
    language = counts.sum(2).argmax(1).astype(np.int8)
    plain, telltales = counts[np.arange(documents), language].T
    language[(plain >= 30) & (telltales < 0.01 * plain)] = UNDETERMINED
    language[plain + telltales == 0] = NO_LANGUAGE
    return language
