"""What each language does to a run of letters in its script. Its tools load when its first word comes."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import regex
import Stemmer
from numpy.typing import NDArray

#: The values of `language`, by their codes in arrays. "und" is BCP 47's "undetermined".
LANGUAGES = ("und", "en", "ru", "zh")
UNDETERMINED, ENGLISH, RUSSIAN, CHINESE = range(len(LANGUAGES))
#: A language is one of a corpus's own from this share of a sample on, or from this many documents.
_OWN_SHARE, _OWN_DOCUMENTS = 0.03, 100
#: Lists, tables and code pass for no known language, so it takes more of those.
_UNDETERMINED_SHARE = 0.1


def own_languages(language: NDArray[np.int8]) -> list[int]:
    """From the code of each document's language. The commonest comes first."""
    codes, counts = np.unique(language, return_counts=True)
    least = min(_OWN_SHARE * len(language), _OWN_DOCUMENTS)
    is_own = counts >= np.where(codes == UNDETERMINED, _UNDETERMINED_SHARE * len(language), least)
    return codes[is_own][np.argsort(-counts[is_own], kind="stable")].tolist()


def language_groups(language: NDArray[np.int8]) -> list[NDArray[np.int64]]:
    """The rows of each own language. The commonest also takes the documents that are in none of them."""
    minor = own_languages(language)[1:]
    return [np.flatnonzero(~np.isin(language, minor)), *(np.flatnonzero(language == code) for code in minor)]


class Word(NamedTuple):
    term: str  # the matching key; empty for a word that makes no term
    display: str
    language: int  # the one whose script this is
    is_telltale: bool  # running text in that language is full of such words


class Rules(NamedTuple):
    segment: Callable[[str], Iterable[str]]  # a run of letters to its words, as written
    analyse: Callable[[frozenset[str], str], Word]  # takes the stop words, and one of those


_ENGLISH_TELLTALES = frozenset(["the", "of", "and", "to", "is", "with", "that", "this", "are", "you", "it"])
_ENGLISH_CLITIC = regex.compile(r"'(?:s|re|ve|ll|d|m)$")
_RUSSIAN_TELLTALES = frozenset(["и", "что", "как", "это", "с", "к", "о", "из", "он", "она"])
_RUSSIAN_FUNCTION_TAGS = frozenset(["PREP", "CONJ", "PRCL", "INTJ", "NPRO", "Apro"])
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


def _as_written(stop_words: frozenset[str], word: str) -> Word:
    return Word(word if _is_wordlike(word) else "", word, UNDETERMINED, False)


def _chinese(stop_words: frozenset[str], word: str) -> Word:
    return Word(word if len(word) > 1 and word not in stop_words else "", word, CHINESE, True)


@cache
def _english_stemmer() -> Any:
    return Stemmer.Stemmer("english", 0)


def _english(stop_words: frozenset[str], word: str) -> Word:
    word = _ENGLISH_CLITIC.sub("", word) if "'" in word else word
    term = _english_stemmer().stemWord(word) if word not in stop_words and _is_wordlike(word) else ""
    return Word(term, word, ENGLISH, word in _ENGLISH_TELLTALES)


@cache
def _russian_morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)


def _russian_lemma(word: str) -> str:
    """The dictionary form; empty for a function word."""
    morphology = _russian_morphology()
    dictionary = morphology.dictionary
    found = dictionary.words.similar_items(word, morphology.char_substitutes)
    if len(found) == 1 and len({paradigm for paradigm, _ in found[0][1]}) == 1:
        # Most words have one paradigm. `parse` would build and rank each of its forms, for the same result.
        ((spelling, ((paradigm, form), *_)),) = found
        tag, lemma = dictionary.build_tag_info(paradigm, form), dictionary.build_normal_form(paradigm, form, spelling)
    else:
        _, tag, lemma, *_ = morphology.parse(word)[0]
    return "" if tag.grammemes & _RUSSIAN_FUNCTION_TAGS else lemma


def _russian(stop_words: frozenset[str], word: str) -> Word:
    word = word.replace("ё", "е").replace("\u0301", "")  # ё and stress marks are optional in print
    term = _russian_lemma(word).replace("ё", "е") if word not in stop_words and _is_wordlike(word) else ""
    return Word("" if term in stop_words else term, word, RUSSIAN, word in _RUSSIAN_TELLTALES)


_WHOLE_WORDS, _PAIRS = Rules(_unsegmented, _as_written), Rules(_character_pairs, _as_written)
_NEUTRAL = {"latin": _WHOLE_WORDS, "cyrillic": _WHOLE_WORDS, "han": _PAIRS, "unspaced": _PAIRS, "other": _WHOLE_WORDS}
_OWN = {
    "en": {"latin": Rules(_unsegmented, _english)},
    "ru": {"cyrillic": Rules(_unsegmented, _russian)},
    "zh": {"han": Rules(_chinese_words, _chinese)},
}


def rules_by_script(language: str) -> dict[str, Rules]:
    """Scripts of other languages keep whole words, or give character pairs where they leave no spaces."""
    rules = dict(_NEUTRAL)
    for name, own in _OWN.items():
        rules |= own if language in ("auto", name) else {}
    return rules
