"""Which languages a corpus is in, and which of those a text is in, judged by their function words.

Each function takes tokens as they are written.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.languages import PROFILES
from sparktopics.kernels.csr import CSR, Floats, matmul, offsets_of
from sparktopics.text.rules import Language
from sparktopics.text.stop_words import folded, listed_words
from sparktopics.text.tokens import Tokens
from sparktopics.text.words import script_of

#: They serve their scripts, unless the corpus shows that another language does.
DEFAULTS = ("en", "ru", "zh")
#: A text is clearly in a language with so many of its function words, so large a share, and twice a rival's.
_LEAST_VOTES, _LEAST_VOTE_SHARE = 3, 0.08
#: A language is taken up for so many such texts, and so large a share of the sample.
_LEAST_TEXTS, _LEAST_TEXT_SHARE = 3, 0.01
#: The first of a script must also account for this share of all the words in that script.
_LEAST_SCRIPT_SHARE = 0.04
#: These are known by their letters. Japanese has Han too, so that counts for less.
_VOTES_OF_SCRIPT = {"han": ("zh", 0.2), "kana": ("ja", 1.0), "hangul": ("ko", 1.0)}


def find_languages(sample: Tokens) -> list[str]:
    """Each next language is the one with the most votes in the texts that are clearly in it."""
    languages = tuple(map(Language.installed, PROFILES))
    votes, present = _votes(sample, languages), sample.term_counts()
    scripts = np.array([script_of(term[0]) or "" for term in sample.terms], str)[present.indices]
    words = np.array([np.isin(scripts, profile.scripts).sum() for profile in PROFILES.values()])
    least_texts = max(min(_LEAST_TEXTS, len(votes)), _LEAST_TEXT_SHARE * len(votes), 1)
    needed = np.tile(np.maximum(_LEAST_VOTE_SHARE * present.row_lengths, _LEAST_VOTES)[:, None], len(languages))
    is_eligible, chosen = votes.sum(0) >= _LEAST_SCRIPT_SHARE * words, []
    for _ in languages:
        is_clear = votes >= needed
        gains = (votes * is_clear).sum(0) * is_eligible * (is_clear.sum(0) >= least_texts)
        if not gains.any():
            break
        chosen.append(languages[best := gains.argmax()].code)
        is_rival = np.array([_share_a_script(chosen[-1], code) for code in PROFILES])
        needed = np.maximum(needed, 2 * np.outer(votes[:, best], is_rival))
        is_eligible |= is_rival
    found = [*chosen, *(code for code in DEFAULTS if not any(_share_a_script(code, other) for other in chosen))]
    return list(DEFAULTS) if set(found) == set(DEFAULTS) else found


def leaders(languages: Sequence[Language]) -> list[int]:
    """For each language, the first that shares a script with it."""
    codes = [language.code for language in languages]
    return [[_share_a_script(code, other) for other in codes].index(True) for code in codes]


def choose_languages(texts: Tokens, languages: tuple[Language, ...]) -> NDArray[np.intp]:
    """For each text, the language that is furthest ahead of its leader; 0 if none is."""
    votes = _votes(texts, languages)
    return (votes - votes[:, leaders(languages)]).argmax(1)


def _share_a_script(code: str, other: str) -> bool:
    return not set(PROFILES[code].scripts).isdisjoint(PROFILES[other].scripts)


def _votes(tokens: Tokens, languages: tuple[Language, ...]) -> Floats:
    """Texts x languages: distinct function words."""
    by_word, by_script = _voters(languages)
    cast = [by_word.get(folded(t)) or by_script.get(script_of(t[0]), []) for t in tokens.terms]
    places, weights = np.array([vote for each in cast for vote in each]).reshape(-1, 2).T
    by_term = CSR(offsets_of(np.array([*map(len, cast)], np.int64)), places.astype(np.int32), weights.astype("f"))
    present = tokens.term_counts()
    return matmul(present.with_data(np.ones(len(present.data))), by_term, len(languages))


_Voters = dict[str | None, list[tuple[int, float]]]


@lru_cache(maxsize=2)
def _voters(languages: tuple[Language, ...]) -> tuple[_Voters, _Voters]:
    """The places of the languages that a word, or a script, speaks for; with the weight of its vote."""
    places = {language.code: place for place, language in enumerate(languages)}
    by_word: _Voters = defaultdict(list)
    for code, stop_words, _ in languages:
        if code not in ("zh", "ja", "ko"):
            # Russian's own list is short, as most of its function words are known by their part of speech.
            for word in listed_words(code) if code == "ru" else stop_words:
                by_word[word].append((places[code], 1.0))
    return by_word, {name: [(places[code], vote)] for name, (code, vote) in _VOTES_OF_SCRIPT.items() if code in places}
