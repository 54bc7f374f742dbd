"""Signs that words are of another language, or of none. Each function takes words with their counts."""

from collections import Counter
from functools import cache

import regex

from sparktopics.text.stop_words import folded, listed_words, stop_words_of

_VOWELS = "aeiouyаеиоуыэюяіїє"
_UNSPEAKABLE = regex.compile(
    rf"""\d\p{{L}} | \p{{L}}\d+\p{{L}}  # digits among letters
    | [[a-zа-я]--[{_VOWELS}ьъ]]{{4}}(?<!ngth|ghts|ghth|нств|рств|дств|тств) | ^[[a-zа-я]--[{_VOWELS}]]+$
    | [\p{{Latin}}--[a-z]]{{2}} | [ðñþâã]$ | ^[ðþ] | [ђѓљњћќџѕ]  # UTF-8 that was read as a single-byte code
    | (.)\1\1 | [\p{{Latin}}\p{{Cyrillic}}]{{25}}""",
    regex.V1 | regex.VERBOSE,
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Cyrillic}]]", regex.V1)
_LEAST_FUNCTION_WORDS = 3


@cache
def _function_words() -> list[frozenset[str]]:
    """Of the languages that their script does not tell. Those of a text's own have gone already, as stop words."""
    import stopwordsiso

    return [stop_words_of("en"), *map(listed_words, sorted(stopwordsiso.langs() - {"en", "ru", "zh"}))]


def foreign_share(words: Counter[str]) -> float:
    """The largest share that is function words of one language."""
    words = Counter(map(folded, words.elements()))
    found = (listed.intersection(words) for listed in _function_words())
    counts = (sum(words[word] for word in each) for each in found if len(each) >= _LEAST_FUNCTION_WORDS)
    return max(counts, default=0) / max(words.total(), 1)


def garbled_share(words: Counter[str]) -> float:
    return _share_matching(_UNSPEAKABLE, words)


def other_script_share(words: Counter[str]) -> float:
    return _share_matching(_OTHER_SCRIPT, words)


def _share_matching(pattern: regex.Pattern[str], words: Counter[str]) -> float:
    return sum(count for word, count in words.items() if pattern.search(word)) / max(words.total(), 1)
