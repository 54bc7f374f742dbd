"""Lemmatisers for Russian, Japanese and Korean, in which cutting off suffixes will not do.

A lemma is a word's dictionary form. A pack is the optional lemmatiser of one language, which is installed as an extra:
`sparktopics[ja]`. Each lemmatiser is loaded when its first word comes.
"""

import warnings
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any

#: The distributions that make up each language's pack. The extra is named by the language's code.
PACKS = {"ja": ("sudachipy", "sudachidict_small"), "ko": ("kiwipiepy", "kiwipiepy_model")}

# Prepositions, conjunctions, particles, interjections, pronouns and pronominal adjectives.
_RUSSIAN_FUNCTION_TAGS = frozenset(["PREP", "CONJ", "PRCL", "INTJ", "NPRO", "Apro"])
_JAPANESE_CONTENT_TAGS = frozenset(["名詞", "動詞", "形容詞", "形状詞"])  # nouns, verbs, and both kinds of adjective
_JAPANESE_LIGHT_TAGS = frozenset(["数詞", "非自立可能", "助動詞語幹"])  # numerals, and words that serve as auxiliaries
_KOREAN_CONTENT_TAGS = ("NNG", "NNP", "VV", "VA", "XR")  # common and proper nouns, verbs, adjectives, and roots
#: Sudachi refuses long input, so it gets this many characters at a time. A cut may split a word, but a run without
#: punctuation is never this long in real text.
_MAX_JAPANESE_RUN = 4_000


@cache
def has_pack(code: str) -> bool:
    """Return whether the language `code` has a pack, and that is installed."""
    return code in PACKS and all(map(find_spec, PACKS[code]))


@cache
def _russian_morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)


def russian_lemma(word: str) -> str:
    """Return the likeliest lemma of `word` by pymorphy3, or "" for a function word."""
    morphology = _russian_morphology()
    dictionary = morphology.dictionary
    matches = dictionary.words.similar_items(word, morphology.char_substitutes)  # [(spelling, [(paradigm, form)])]
    has_one_paradigm = len(matches) == 1 and len({paradigm for paradigm, _ in matches[0][1]}) == 1
    if has_one_paradigm:
        # Most words have one paradigm. `parse` would build and rank each of its forms, for the same result.
        spelling, parses = matches[0]
        paradigm, form = parses[0]
        tag = dictionary.build_tag_info(paradigm, form)
        lemma = dictionary.build_normal_form(paradigm, form, spelling)
    else:
        _, tag, lemma, *_ = morphology.parse(word)[0]
    return "" if tag.grammemes & _RUSSIAN_FUNCTION_TAGS else lemma


@cache
def _sudachi() -> Any:
    from sudachipy import Dictionary

    return Dictionary(dict="small").tokenizer()


def japanese_lemmas(run: str) -> Iterator[str]:
    """Segment a `run` of Japanese letters with Sudachi, and yield each word's lemma, or "" for a function word."""
    for first in range(0, len(run), _MAX_JAPANESE_RUN):
        for morpheme in _sudachi().tokenize(run[first : first + _MAX_JAPANESE_RUN]):
            tag, detail, *_ = morpheme.part_of_speech()
            is_content = tag in _JAPANESE_CONTENT_TAGS and detail not in _JAPANESE_LIGHT_TAGS
            yield morpheme.normalized_form() if is_content else ""


@cache
def _kiwi() -> Any:
    from kiwipiepy import Kiwi

    with warnings.catch_warnings(action="ignore"):  # it warns that 0 means one thread, which is all that a task may use
        return Kiwi(num_workers=0, load_multi_dict=False)


def korean_lemmas(run: str) -> Iterator[str]:
    """Segment a `run` of Hangul with Kiwi, and yield each morpheme's lemma, or "" for a particle or an ending."""
    return (token.lemma if token.tag.startswith(_KOREAN_CONTENT_TAGS) else "" for token in _kiwi().tokenize(run))
