"""From a piece of text to its words: normalising, and telling scripts apart."""

import unicodedata
from functools import lru_cache, partial

import regex

from sparktopics.text.languages import Word, rules_by_script

#: A longer run of letters is encoded data or a typing accident, not a word.
LONGEST_WORD = 64

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200b]", regex.V1)
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KANA = r"\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--[\p{{Han}}{_KANA}{_UNSPACED}]]"
_RUNS = regex.compile(
    rf"""\\[a-z]+  # a TeX command
    | (?P<han>\p{{Han}}++(?![{_KANA}]))
    | (?P<unspaced>[\p{{Han}}{_KANA}]+ | [[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)
    | (?P<word>{_LETTER}+(?:'{_LETTER}+)*)""",
    regex.V1 | regex.VERBOSE,
)
_SCRIPT = regex.compile(r"(?P<latin>\p{Latin})|(?P<cyrillic>\p{Cyrillic})|\p{L}")
_remembering = lru_cache(maxsize=2**19)


class WordFinder:
    """Remembers what it has seen, so that each distinct word is analysed once."""

    def __init__(self, language: str, stop_words: frozenset[str]) -> None:
        self._rules = {
            script: (rules.segment, _remembering(partial(rules.analyse, stop_words)))
            for script, rules in rules_by_script(language).items()
        }
        self._remembered = _remembering(self._find)

    def words_in(self, pieces: list[str]) -> list[tuple[Word, ...]]:
        """A piece has no ASCII spaces or capitals. In Chinese it may be a whole paragraph, not worth remembering."""
        return [self._remembered(piece) if len(piece) <= 32 else self._find(piece) for piece in pieces]

    def _find(self, piece: str) -> tuple[Word, ...]:
        if not piece.isascii():
            piece = unicodedata.normalize("NFKC", _INVISIBLE.sub("", piece)).lower().replace("’", "'")
        elif piece.isalpha() and len(piece) <= LONGEST_WORD:  # most pieces, so spare them the patterns
            return (self._rules["latin"][1](piece),)
        words: list[Word] = []
        for run in _RUNS.finditer(piece):
            script = run.lastgroup
            if script == "word":
                letter = _SCRIPT.search(run[0])
                script = (letter.lastgroup or "other") if letter and len(run[0]) <= LONGEST_WORD else None
            if script:
                segment, analyse = self._rules[script]
                words += map(analyse, segment(run[0]))
        return tuple(words)
