"""Texts to terms, a batch at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from itertools import chain, compress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.config.languages import PROFILES
from sparktopics.config.limits import MAX_DOCUMENT_BYTES
from sparktopics.errors import InputError, SettingsError
from sparktopics.kernels.csr import Integers, concat_ranges, offsets_of
from sparktopics.kernels.tokenize import Bytes, split
from sparktopics.text.boilerplate import without_boilerplate
from sparktopics.text.language_id import DEFAULTS, choose_languages, find_languages, leaders
from sparktopics.text.languages import LANGUAGES, UNDETERMINED
from sparktopics.text.markup import without_markup
from sparktopics.text.morphology import PACKS, has_pack
from sparktopics.text.rules import Language, Word
from sparktopics.text.tokens import NO_LANGUAGE, Tokens
from sparktopics.text.words import WordFinder, script_of

Texts: TypeAlias = Sequence[str | bytes | None] | pa.Array

#: Raise this with any change that gives a text other terms.
RULES_VERSION = 2
TOOLS = ("pystemmer", "pymorphy3-dicts-ru", "rjieba")

# The kernel cuts at ASCII spaces and punctuation. All that takes knowledge of Unicode is done once per distinct piece.
_SPELLING = np.array(
    [
        byte if byte > 127 else ord(chr(byte).lower()) * (chr(byte).isalnum() or chr(byte) in "'\\")
        for byte in range(256)
    ],
    np.uint8,
)
#: A finder outlives its analyser, of which each Spark task unpickles a new copy.
_word_finder = lru_cache(maxsize=len(LANGUAGES))(WordFinder)
#: A text's language is judged by so many bytes from its middle: it may begin with a menu, or a licence in English.
LANGUAGE_SAMPLE_BYTES = 1_000


@dataclass(frozen=True)
class Analyser:
    languages: tuple[Language, ...]  # the first in a script serves it, except in a text that is in a later one
    added_stop_words: tuple[str, ...] = ()  # as the user wrote them
    boilerplate: tuple[int, ...] = ()  # as `find_boilerplate` gives them
    made_with: dict[str, str] | None = field(default=None, compare=False)  # the fingerprint, if it was stored

    @staticmethod
    def standard(language: str = "auto", added_stop_words: tuple[str, ...] = (), sample: Texts = ()) -> "Analyser":
        """`language` is the setting. With `auto`, the languages are those of the `sample`."""
        if language == "auto":
            codes = find_languages(_as_written(without_markup(_utf8(sample)))) if len(sample) else DEFAULTS
        else:
            codes = [] if language == "none" else language.split(",")
        return Analyser(tuple(map(Language.installed, codes)), added_stop_words)

    @property
    def rules(self) -> dict[str, Any]:
        """As JSON."""
        languages = [each._asdict() | {"stop_words": sorted(each.stop_words)} for each in self.languages]
        boilerplate = [f"{run:016x}" for run in self.boilerplate]
        return {"languages": languages, "added_stop_words": self.added_stop_words, "notices": boilerplate}

    @staticmethod
    def of(rules: dict[str, Any], made_with: dict[str, str]) -> "Analyser":
        languages = (
            Language(each["code"], frozenset(each["stop_words"]), each["has_pack"]) for each in rules["languages"]
        )
        boilerplate = tuple(int(run, 16) for run in rules["notices"])
        return Analyser(tuple(languages), tuple(rules["added_stop_words"]), boilerplate, made_with)

    def check_packs(self) -> None:
        for code in (language.code for language in self.languages if language.has_pack):
            if not has_pack(code):
                raise SettingsError(f"This model needs the language pack {code}: install sparktopics[{code}].")

    @property
    def tools(self) -> tuple[str, ...]:
        return *TOOLS, *(tool for language in self.languages if language.has_pack for tool in PACKS[language.code])

    def fingerprint(self) -> dict[str, str]:
        """What decides a word's term, besides the settings."""
        self.check_packs()
        return {"rules": str(RULES_VERSION)} | {tool: version(tool) for tool in self.tools}

    def languages_behind(self, terms: Iterable[str]) -> tuple[Language, ...]:
        """Those of its languages in whose scripts any of `terms` is written. The others' rules shaped none of them."""
        scripts = {script_of(letter) for letter in set("".join(terms))}
        return tuple(each for each in self.languages if not scripts.isdisjoint(PROFILES[each.code].scripts))

    def changed_tools(self, terms: Iterable[str]) -> dict[str, tuple[str | None, str]]:
        """The stored and the installed version of each tool that made some of `terms`, where they differ."""
        then = self.made_with or {}
        changed = {name: (then.get(name), now) for name, now in self.fingerprint().items() if then.get(name) != now}
        in_use = {tool for language in self.languages_behind(terms if changed else ()) for tool in language.tools}
        return {name: versions for name, versions in changed.items() if name == "rules" or name in in_use}

    def analyse(self, texts: Texts) -> Tokens:
        self.check_packs()
        plain, languages = without_markup(_utf8(texts)), self.languages

        def tokens_of(rows: pa.Array, preferred: tuple[Language, ...] = ()) -> Tokens:
            return _tokens(*_end_to_end(rows), _word_finder(preferred + languages, self.added_stop_words))

        if leaders(languages) == list(range(len(languages))) or not len(plain):
            return without_boilerplate(tokens_of(plain), self.boilerplate)
        chosen = choose_languages(_as_written(plain), languages)
        groups = {place: np.flatnonzero(chosen == place) for place in np.unique(chosen).tolist()}
        parts = [tokens_of(plain.take(rows), (languages[place],)) for place, rows in groups.items()]
        tokens = Tokens.stack(parts).take(np.argsort(np.concatenate(list(groups.values()))))
        return without_boilerplate(tokens, self.boilerplate)


def _utf8(texts: Texts) -> pa.Array:
    if isinstance(texts, pa.Array):
        return texts.cast(pa.large_binary()).fill_null(b"")
    encoded = [text.encode(errors="replace") if isinstance(text, str) else text or b"" for text in texts]
    if (longest := max(map(len, encoded), default=0)) > MAX_DOCUMENT_BYTES:
        raise InputError(f"A text may have {MAX_DOCUMENT_BYTES:,} bytes, but one has {longest:,}. Split it.")
    # `pa.array` would import pandas, which takes longer than loading a model.
    offsets = offsets_of(np.array([len(text) for text in encoded], np.int64))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_binary(), len(encoded), buffers)


def _as_written(texts: pa.Array) -> Tokens:
    """The tokens of each text's specimen, under no language's rules."""
    data, bounds = _end_to_end(texts)
    sizes = np.minimum(np.diff(bounds), LANGUAGE_SAMPLE_BYTES)
    language_samples = data[concat_ranges((bounds[:-1] + bounds[1:] - sizes) // 2, sizes)]
    language_samples.flags.writeable = False  # as Arrow's are, or the kernel would compile again
    return _tokens(language_samples, offsets_of(sizes), _word_finder((), ()))


def _end_to_end(texts: pa.Array) -> tuple[Bytes, Integers]:
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1].copy()
    return np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), bounds


def _tokens(data: Bytes, bounds: Integers, finder: WordFinder) -> Tokens:
    starts, pieces, distinct = split(data, bounds, _SPELLING)
    by_piece = finder.words_in(distinct.tobytes().decode(errors="replace").split(" ")[:-1])
    numbers: dict[Word, int] = {}
    numbered = np.array([numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(by_piece)], np.int32)
    sizes = np.fromiter(map(len, by_piece), np.int64, len(by_piece))
    words = numbered[concat_ranges(offsets_of(sizes)[pieces], sizes[pieces])]
    starts = offsets_of(sizes[pieces])[starts]

    terms = dict.fromkeys(["", *finder.unwanted_terms], -1)
    skipped = len(terms)
    term_of = np.array([terms.setdefault(word.term, len(terms) - skipped) for word in numbers], np.int32)
    language = _languages(starts, words, list(numbers))
    is_term = term_of >= 0
    kept = np.flatnonzero(is_term[words])
    renumbered = np.cumsum(is_term, dtype=np.int32) - 1
    displays = [word.display for word in compress(numbers, is_term)]
    starts, follows = np.searchsorted(kept, starts), kept == np.roll(kept, 1) + 1
    return Tokens(starts, renumbered[words[kept]], follows, term_of[is_term], displays, list(terms)[skipped:], language)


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
