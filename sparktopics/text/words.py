"""From a piece of text to its words: normalising it, and handing each run of letters to the rules for its script.

A piece is what stands between ASCII spaces and punctuation. A run is a part of it that can be given one script.
Scripts are named as in `config/languages.py`, with "other" for those that no language there has.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from sparktopics.config.languages import PROFILES
from sparktopics.text.rules import UNSPACED_SCRIPTS, Language, ScriptRules, Word, language_rules, neutral_rules


@dataclass(frozen=True)
class WordConstants:
    """Limits on words, and on the caches that save analysing one twice."""

    #: A longer run of letters is encoded data or a typing accident, and makes no word. A higher limit keeps longer
    #: compounds and chemical names, and more such noise.
    max_word_length: int = 64
    #: The entries of each cache. More save work on a corpus with many distinct words, and take memory in each worker.
    cache_size: int = 2**19
    #: A longer piece is not cached: in Chinese it may be a whole paragraph, which will not come again. A higher limit
    #: spares a little work, and fills the cache with such pieces.
    max_cached_length: int = 32


WORDS = WordConstants()

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200b]", regex.V1)  # a zero-width space parts words
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KANA = r"\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--[\p{{Han}}{_KANA}{_UNSPACED}]]"
#: The name of the group that matches is the run's script, except for "word": there the first letter decides.
_RUNS = regex.compile(
    rf"""\\[a-z]+  # a TeX command
    | (?P<han>\p{{Han}}++(?![{_KANA}]))
    | (?P<kana>[\p{{Han}}{_KANA}]+)
    | (?P<unspaced>[[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)
    | (?P<word>{_LETTER}+(?:'{_LETTER}+)*)""",
    regex.V1 | regex.VERBOSE,
)
#: The languages' scripts that put spaces between words.
_SPACED_SCRIPTS = tuple(
    dict.fromkeys(
        script for profile in PROFILES.values() for script in profile.scripts if script not in UNSPACED_SCRIPTS
    )
)
_FIRST_LETTER = regex.compile(
    "|".join([*(rf"(?P<{script}>\p{{{script}}})" for script in _SPACED_SCRIPTS), r"(?P<other>\p{L})"])
)


@cache
def detect_script(letter: str) -> str | None:
    """Return the script of `letter`, or None for a character of no script, such as an ASCII digit."""
    run = _RUNS.match(letter)
    return _run_script(run) if run else None


def _run_script(run: regex.Match[str]) -> str | None:
    """Return the script of a match of `_RUNS`, or None if it is a TeX command, a number or too long for a word."""
    if run.lastgroup != "word":
        return run.lastgroup
    letter = _FIRST_LETTER.search(run[0])
    return letter.lastgroup if letter and len(run[0]) <= WORDS.max_word_length else None


class WordFinder:
    """Finds the words in pieces of text. It caches them, so that each distinct word is analysed once.

    Args:
        languages: A script gets the rules of the first of these that is written in it, or else `neutral_rules`.
        added_stop_words: The user's stop words, as they were written.

    Attributes:
        stop_terms: The terms of `added_stop_words`, for the caller to drop.
    """

    def __init__(self, languages: tuple[Language, ...], added_stop_words: tuple[str, ...]) -> None:
        rules = {script: neutral_rules(script) for script in (*_SPACED_SCRIPTS, *UNSPACED_SCRIPTS, "other")}
        for language in reversed(languages):
            rules |= dict.fromkeys(PROFILES[language.code].scripts, language_rules(language))
        cached = lru_cache(maxsize=WORDS.cache_size)
        self._rules = {script: ScriptRules(each.segment, cached(each.analyse)) for script, each in rules.items()}
        self._find_cached = cached(self._find)
        self.stop_terms = frozenset(word.term for added in added_stop_words for word in self._find(added.lower()))

    def find_words(self, pieces: list[str]) -> list[tuple[Word, ...]]:
        """Return the words of each of `pieces`, which must have no ASCII spaces or capitals."""
        max_cached_length = WORDS.max_cached_length
        return [self._find_cached(piece) if len(piece) <= max_cached_length else self._find(piece) for piece in pieces]

    def _find(self, piece: str) -> tuple[Word, ...]:
        """Normalise one piece, and analyse each of its runs."""
        if not piece.isascii():
            piece = unicodedata.normalize("NFKC", _INVISIBLE.sub("", piece)).lower().replace("’", "'")
        elif piece.isalpha() and len(piece) <= WORDS.max_word_length:  # most pieces, so spare them the patterns
            return (self._rules["latin"].analyse(piece),)
        words: list[Word] = []
        for run in _RUNS.finditer(piece):
            if script := _run_script(run):
                rules = self._rules[script]
                words += map(rules.analyse, rules.segment(run[0]))
        return tuple(words)
