"""Each language's rules: how a run of letters in its script is segmented into words, and a word turned into its term.

Most languages share one rule: a run is one word, and its term is its Snowball stem, unless it is a stop word.
`language_rules` lists the exceptions.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import regex
import Stemmer

from sparktopics.config.languages import PROFILES
from sparktopics.text.languages import CHINESE, ENGLISH, LANGUAGES, RUSSIAN, UNDETERMINED
from sparktopics.text.morphology import PACKS, has_pack, japanese_lemmas, korean_lemmas, russian_lemma
from sparktopics.text.stop_words import fold_spelling, load_stop_words

#: The scripts that put no spaces between words.
UNSPACED_SCRIPTS = ("han", "kana", "unspaced")

#: The distributions that decide the terms of a language with neither a stemmer nor a pack. Each is also in `TOOLS`.
_OTHER_TOOLS = {"ru": ("pymorphy3-dicts-ru",), "zh": ("rjieba",)}
_ENGLISH_MARKERS = frozenset(["the", "of", "and", "to", "is", "with", "that", "this", "are", "you", "it"])
_RUSSIAN_MARKERS = frozenset(["и", "что", "как", "это", "с", "к", "о", "из", "он", "она"])
#: What an apostrophe joins to a word, and is removed from it: the "'s" of "reader's", or the "l'" of "l'école".
_CLITICS = {
    "en": regex.compile(r"'(?:s|re|ve|ll|d|m)$"),
    "fr": regex.compile(r"^(?:[cdjlmnst]|\w*qu)'"),
    "it": regex.compile(r"^\w{1,6}'"),
    "ca": regex.compile(r"^[dlmnst]'|'(?:ls?|ns?|[mst]|h[io])$"),
    "tr": regex.compile(r"'.*"),
}
_TWO_LETTERS = regex.compile(r"\p{L}.*[\p{L}\p{M}]|^\p{Hangul}")  # one Hangul syllable holds several letters
_GRAPHEME = regex.compile(r"\X")


class Language(NamedTuple):
    """A language as one model uses it. The model stores this, so that an upgrade does not change its terms unnoticed.

    Attributes:
        code: Its key in `PROFILES`.
        stop_words: The words that make no term.
        has_pack: Whether its optional lemmatiser is used.
    """

    code: str
    stop_words: frozenset[str]
    has_pack: bool = False

    @staticmethod
    def installed(code: str) -> "Language":
        """Return the language `code` with the stop words and the pack that are installed now."""
        return Language(code, load_stop_words(code), has_pack(code))

    @property
    def tools(self) -> tuple[str, ...]:
        """The distributions whose versions decide its terms."""
        if self.has_pack:
            return PACKS[self.code]
        return ("pystemmer",) if PROFILES[self.code].stemmer else _OTHER_TOOLS.get(self.code, ())


class Word(NamedTuple):
    """An analysed word.

    Attributes:
        term: The key by which it is matched, or "" if it makes no term.
        display: Its spelling, as it is shown to people.
        language: The index in `LANGUAGES` of the language whose rules analysed it.
        is_marker: Whether it is evidence of that language: running text is full of such words. They are a few of the
            commonest in English and Russian, all words in Chinese, Japanese and Korean, and otherwise the stop words.
    """

    term: str
    display: str
    language: int
    is_marker: bool


class ScriptRules(NamedTuple):
    """The two steps from a run of letters in one script to its `Word`s."""

    segment: Callable[[str], Iterable[str]]  # splits a run into words
    analyse: Callable[[str], Word]  # gives one of those its term


def language_rules(language: Language) -> ScriptRules:
    """Return the rules of `language`, which apply to each of its scripts."""
    match language.code:
        case "ru":
            return ScriptRules(_whole_run, partial(_analyse_russian, language))
        case "zh":
            return ScriptRules(_chinese_words, partial(_analyse_chinese, language))
        case "ja":
            segment = japanese_lemmas if language.has_pack else _character_pairs
            return ScriptRules(segment, partial(_analyse_segment, language))
        case "ko":
            segment = korean_lemmas if language.has_pack else _whole_run
            return ScriptRules(segment, partial(_analyse_segment, language))
        case _:
            return ScriptRules(_whole_run, partial(_analyse_by_stemming, language))


def neutral_rules(script: str) -> ScriptRules:
    """Return the rules for a `script` that no language serves: whole words, or character pairs if it has no spaces."""
    return ScriptRules(_character_pairs if script in UNSPACED_SCRIPTS else _whole_run, _analyse_as_written)


def _whole_run(run: str) -> Iterable[str]:
    return (run,)


def _character_pairs(run: str) -> Iterable[str]:
    """Return the overlapping pairs of characters, each with its combining marks."""
    characters = _GRAPHEME.findall(run)
    return map(str.__add__, characters, characters[1:])


def _chinese_words(run: str) -> Iterable[str]:
    import rjieba

    return rjieba.cut(run)


def _has_two_letters(word: str) -> bool:
    return (len(word) > 1 and word.isalpha()) or bool(_TWO_LETTERS.search(word))  # the first test is only quicker


def _analyse_as_written(word: str) -> Word:
    term = word if _has_two_letters(word) else ""
    return Word(term, word, UNDETERMINED, is_marker=False)


def _analyse_segment(language: Language, word: str) -> Word:
    """Take what a segmenter gave as the term, unless it is a stop word."""
    term = "" if word in language.stop_words else word
    return Word(term, word, LANGUAGES.index(language.code), is_marker=True)


def _analyse_chinese(language: Language, word: str) -> Word:
    term = word if len(word) > 1 and word not in language.stop_words else ""
    return Word(term, word, CHINESE, is_marker=True)


def _analyse_russian(language: Language, word: str) -> Word:
    """Take the word's lemma as its term, unless either is a stop word."""
    word = word.replace("ё", "е").replace("\u0301", "")  # ё and stress marks are optional in print
    term = ""
    if word not in language.stop_words and _has_two_letters(word):
        lemma = russian_lemma(word).replace("ё", "е")
        if lemma not in language.stop_words:
            term = lemma
    return Word(term, word, RUSSIAN, word in _RUSSIAN_MARKERS)


def _analyse_by_stemming(language: Language, word: str) -> Word:
    """Take the word's stem as its term, or the word itself if the language has no stemmer."""
    code = language.code
    has_clitic = "'" in word and code in _CLITICS
    if has_clitic and (code == "en" or word not in language.stop_words):  # other lists hold words such as "quelqu'un"
        word = _CLITICS[code].sub("", word)
    if code == "tr":  # capitals are lowered without regard to language: I to i, and İ to i with a second dot
        word = word.replace("\u0307", "")

    is_stop_word = fold_spelling(word) in language.stop_words
    stemmer = PROFILES[code].stemmer
    if is_stop_word or not _has_two_letters(word):
        term = ""
    elif stemmer:
        term = _load_stemmer(stemmer).stemWord(word) or word
    else:
        term = word

    if code == "en":
        return Word(term, word, ENGLISH, word in _ENGLISH_MARKERS)
    term = term.replace("ı", "i")  # a Turkish ı that was a capital has been lowered to i
    return Word(term, word, LANGUAGES.index(code), is_stop_word)


@cache
def _load_stemmer(name: str) -> Any:
    return Stemmer.Stemmer(name, 0)  # with no cache of its own: `WordFinder` has one
