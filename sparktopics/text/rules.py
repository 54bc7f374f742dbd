"""What each language does to a run of letters in its script."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import regex
import Stemmer

from sparktopics.config.languages import PROFILES
from sparktopics.text.languages import CHINESE, ENGLISH, LANGUAGES, RUSSIAN, UNDETERMINED
from sparktopics.text.morphology import PACKS, has_pack, japanese_lemmas, korean_lemmas, russian_lemma
from sparktopics.text.stop_words import folded, stop_words_of

_OWN_TOOLS = {"ru": ("pymorphy3-dicts-ru",), "zh": ("rjieba",)}


class Language(NamedTuple):
    """As one library uses it."""

    code: str
    stop_words: frozenset[str]
    has_pack: bool = False

    @staticmethod
    def installed(code: str) -> "Language":
        return Language(code, stop_words_of(code), has_pack(code))

    @property
    def tools(self) -> tuple[str, ...]:
        """The distributions whose versions decide its terms."""
        if self.has_pack:
            return PACKS[self.code]
        return ("pystemmer",) if PROFILES[self.code].snowball else _OWN_TOOLS.get(self.code, ())


class Word(NamedTuple):
    term: str  # the matching key; empty for a word that makes no term
    display: str
    language: int  # the one whose script this is
    is_telltale: bool  # running text in that language is full of such words


class ScriptRules(NamedTuple):
    segment: Callable[[str], Iterable[str]]  # a run of letters to its words
    analyse: Callable[[str], Word]


_ENGLISH_TELLTALES = frozenset(["the", "of", "and", "to", "is", "with", "that", "this", "are", "you", "it"])
_RUSSIAN_TELLTALES = frozenset(["и", "что", "как", "это", "с", "к", "о", "из", "он", "она"])
#: What an apostrophe joins to a word.
_CLITICS = {
    "en": regex.compile(r"'(?:s|re|ve|ll|d|m)$"),
    "fr": regex.compile(r"^(?:[cdjlmnst]|\w*qu)'"),
    "it": regex.compile(r"^\w{1,6}'"),
    "ca": regex.compile(r"^[dlmnst]'|'(?:ls?|ns?|[mst]|h[io])$"),
    "tr": regex.compile(r"'.*"),
}
_TWO_LETTERS = regex.compile(r"\p{L}.*[\p{L}\p{M}]|^\p{Hangul}")
_CHARACTER = regex.compile(r"\X")


def _is_wordlike(word: str) -> bool:
    return (len(word) > 1 and word.isalpha()) or bool(_TWO_LETTERS.search(word))


def _unsegmented(run: str) -> Iterable[str]:
    return (run,)


def _character_pairs(run: str) -> Iterable[str]:
    characters = _CHARACTER.findall(run)
    return map(str.__add__, characters, characters[1:])


def _chinese_words(run: str) -> Iterable[str]:
    import rjieba

    return rjieba.cut(run)


def _as_written(word: str) -> Word:
    return Word(word if _is_wordlike(word) else "", word, UNDETERMINED, False)


def _segmented(language: Language, word: str) -> Word:
    return Word("" if word in language.stop_words else word, word, LANGUAGES.index(language.code), True)


def _chinese(language: Language, word: str) -> Word:
    return Word(word if len(word) > 1 and word not in language.stop_words else "", word, CHINESE, True)


def _russian(language: Language, word: str) -> Word:
    word = word.replace("ё", "е").replace("\u0301", "")  # ё and stress marks are optional in print
    term = russian_lemma(word).replace("ё", "е") if word not in language.stop_words and _is_wordlike(word) else ""
    return Word("" if term in language.stop_words else term, word, RUSSIAN, word in _RUSSIAN_TELLTALES)


@cache
def _stemmer(name: str) -> Any:
    return Stemmer.Stemmer(name, 0)


def _stemmed(language: Language, word: str) -> Word:
    code, stop_words, _ = language
    if "'" in word and code in _CLITICS and (code == "en" or word not in stop_words):
        word = _CLITICS[code].sub("", word)
    if code == "tr":  # capitals are lowered without regard to language: I to i, and İ to i with a second dot
        word = word.replace("\u0307", "")
    is_stop_word, snowball = folded(word) in stop_words, PROFILES[code].snowball
    term = "" if is_stop_word or not _is_wordlike(word) else (snowball and _stemmer(snowball).stemWord(word)) or word
    if code == "en":
        return Word(term, word, ENGLISH, word in _ENGLISH_TELLTALES)
    return Word(term.replace("ı", "i"), word, LANGUAGES.index(code), is_stop_word)


def rules_of(language: Language) -> ScriptRules:
    segment, analyse = {
        "ru": (_unsegmented, _russian),
        "zh": (_chinese_words, _chinese),
        "ja": (japanese_lemmas if language.has_pack else _character_pairs, _segmented),
        "ko": (korean_lemmas if language.has_pack else _unsegmented, _segmented),
    }.get(language.code, (_unsegmented, _stemmed))
    return ScriptRules(segment, partial(analyse, language))


def neutral_rules(script: str) -> ScriptRules:
    """Whole words, or character pairs where a script leaves no spaces."""
    return ScriptRules(_character_pairs if script in ("han", "kana", "unspaced") else _unsegmented, _as_written)
