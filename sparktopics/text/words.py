"""From a piece of text to its words: normalising, and telling scripts apart."""

import unicodedata
from functools import cache, lru_cache

import regex

from sparktopics.config.languages import PROFILES
from sparktopics.text.rules import Language, ScriptRules, Word, neutral_rules, rules_of

#: A longer run of letters is encoded data or a typing accident, not a word.
LONGEST_WORD = 64

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200b]", regex.V1)
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KANA = r"\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--[\p{{Han}}{_KANA}{_UNSPACED}]]"
_RUNS = regex.compile(
    rf"""\\[a-z]+  # a TeX command
    | (?P<han>\p{{Han}}++(?![{_KANA}]))
    | (?P<kana>[\p{{Han}}{_KANA}]+)
    | (?P<unspaced>[[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)
    | (?P<word>{_LETTER}+(?:'{_LETTER}+)*)""",
    regex.V1 | regex.VERBOSE,
)
_SPACED = ("latin", "cyrillic", "arabic", "armenian", "devanagari", "greek", "hangul", "hebrew", "tamil")
_FIRST_LETTER = regex.compile("".join(rf"(?P<{name}>\p{{{name}}})|" for name in _SPACED) + r"(?P<other>\p{L})")
_remembering = lru_cache(maxsize=2**19)


@cache
def script_of(letter: str) -> str | None:
    run = _RUNS.match(letter)
    return _script(run) if run else None


def _script(run: regex.Match[str]) -> str | None:
    if run.lastgroup != "word":
        return run.lastgroup
    letter = _FIRST_LETTER.search(run[0])
    return letter.lastgroup if letter and len(run[0]) <= LONGEST_WORD else None


class WordFinder:
    """Remembers what it has seen, so that each distinct word is analysed once."""

    def __init__(self, languages: tuple[Language, ...], added_stop_words: tuple[str, ...]) -> None:
        """A script gets the rules of the first of `languages` that is written in it."""
        rules = {script: neutral_rules(script) for script in (*_SPACED, "other", "han", "kana", "unspaced")}
        for language in reversed(languages):
            rules |= dict.fromkeys(PROFILES[language.code].scripts, rules_of(language))
        self._rules = {
            script: ScriptRules(segment, _remembering(analyse)) for script, (segment, analyse) in rules.items()
        }
        self._remembered = _remembering(self._find)
        self.unwanted_terms = frozenset(word.term for each in added_stop_words for word in self._find(each.lower()))

    def words_in(self, pieces: list[str]) -> list[tuple[Word, ...]]:
        """A piece has no ASCII spaces or capitals. In Chinese it may be a whole paragraph, not worth remembering."""
        return [self._remembered(piece) if len(piece) <= 32 else self._find(piece) for piece in pieces]

    def _find(self, piece: str) -> tuple[Word, ...]:
        if not piece.isascii():
            piece = unicodedata.normalize("NFKC", _INVISIBLE.sub("", piece)).lower().replace("’", "'")
        elif piece.isalpha() and len(piece) <= LONGEST_WORD:  # most pieces, so spare them the patterns
            return (self._rules["latin"].analyse(piece),)
        words: list[Word] = []
        for run in _RUNS.finditer(piece):
            if script := _script(run):
                segment, analyse = self._rules[script]
                words += map(analyse, segment(run[0]))
        return tuple(words)
