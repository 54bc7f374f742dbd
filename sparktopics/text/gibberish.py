"""Measures of how much of a text is in a foreign language, or in none. They give the reason why a text is a stray.

Each function takes a text's words with their counts, and returns a share of its tokens: 0 if there are none.
"""

from collections import Counter
from functools import cache

import regex

from sparktopics.text.stop_words import fold_spelling, load_stop_words, stopwordsiso_words

_VOWELS = "aeiouyаеиоуыэюяіїє"
_GARBLED = regex.compile(
    rf"""\d\p{{L}} | \p{{L}}\d+\p{{L}}  # digits among letters
    | [[a-zа-я]--[{_VOWELS}ьъ]]{{4}}(?<!ngth|ghts|ghth|нств|рств|дств|тств)  # four consonants in a row
    | ^[[a-zа-я]--[{_VOWELS}]]+$  # no vowel
    | [\p{{Latin}}--[a-z]]{{2}} | [ðñþâã]$ | ^[ðþ] | [ђѓљњћќџѕ]  # UTF-8 that was read as a single-byte code
    | (.)\1\1  # one character three times
    | [\p{{Latin}}\p{{Cyrillic}}]{{25}}  # too long for a word
    """,
    regex.V1 | regex.VERBOSE,
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Cyrillic}]]", regex.V1)
#: A language counts as present from this many distinct function words on. Fewer find it in shorter texts, but take more
#: names and abbreviations for its words.
_MIN_FUNCTION_WORDS = 3


@cache
def _function_words() -> list[frozenset[str]]:
    """Return the function words of each language that its script alone does not identify."""
    import stopwordsiso

    return [load_stop_words("en"), *map(stopwordsiso_words, sorted(stopwordsiso.langs() - {"en", "ru", "zh"}))]


def foreign_share(words: Counter[str]) -> float:
    """Return the largest share of `words` that are function words of one language.

    Those of the text's own language do not count, since the analyser has removed them as stop words.
    """
    folded = Counter(map(fold_spelling, words.elements()))
    found_by_language = (listed.intersection(folded) for listed in _function_words())
    counts = (sum(folded[word] for word in found) for found in found_by_language if len(found) >= _MIN_FUNCTION_WORDS)
    return max(counts, default=0) / max(folded.total(), 1)


def garbled_share(words: Counter[str]) -> float:
    """Return the share of `words` that no language would spell, such as encoded data or wrongly decoded text."""
    return _share_matching(_GARBLED, words)


def other_script_share(words: Counter[str]) -> float:
    """Return the share of `words` that have a letter which is neither Latin nor Cyrillic."""
    return _share_matching(_OTHER_SCRIPT, words)


def _share_matching(pattern: regex.Pattern[str], words: Counter[str]) -> float:
    return sum(count for word, count in words.items() if pattern.search(word)) / max(words.total(), 1)
