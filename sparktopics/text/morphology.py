"""Dictionary forms, where suffixes alone will not do. A tool loads when its first word comes."""

import warnings
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any

#: The optional packs, by language: each is an extra of that name, with these distributions.
PACKS = {"ja": ("sudachipy", "sudachidict_small"), "ko": ("kiwipiepy", "kiwipiepy_model")}

_RUSSIAN_FUNCTION_TAGS = frozenset(["PREP", "CONJ", "PRCL", "INTJ", "NPRO", "Apro"])
_JAPANESE_CONTENT_TAGS = frozenset(["名詞", "動詞", "形容詞", "形状詞"])  # nouns, verbs, and both kinds of adjective
_JAPANESE_LIGHT_TAGS = frozenset(["数詞", "非自立可能", "助動詞語幹"])  # numerals, and words that serve as auxiliaries
_KOREAN_CONTENT_TAGS = ("NNG", "NNP", "VV", "VA", "XR")
#: Sudachi refuses long input, and a run without punctuation is never this long in real text.
_LONGEST_JAPANESE_RUN = 4_000


@cache
def has_pack(code: str) -> bool:
    return code in PACKS and all(map(find_spec, PACKS[code]))


@cache
def _russian_morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)


def russian_lemma(word: str) -> str:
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


@cache
def _sudachi() -> Any:
    from sudachipy import Dictionary

    return Dictionary(dict="small").tokenizer()


def japanese_lemmas(run: str) -> Iterator[str]:
    """Empty for a function word."""
    for first in range(0, len(run), _LONGEST_JAPANESE_RUN):
        for morpheme in _sudachi().tokenize(run[first : first + _LONGEST_JAPANESE_RUN]):
            tag, detail, *_ = morpheme.part_of_speech()
            is_content = tag in _JAPANESE_CONTENT_TAGS and detail not in _JAPANESE_LIGHT_TAGS
            yield morpheme.normalized_form() if is_content else ""


@cache
def _kiwi() -> Any:
    from kiwipiepy import Kiwi

    with warnings.catch_warnings(action="ignore"):  # that 0 means one thread, which is what a task may use
        return Kiwi(num_workers=0, load_multi_dict=False)


def korean_lemmas(run: str) -> Iterator[str]:
    """Empty for a particle or an ending."""
    return (token.lemma if token.tag.startswith(_KOREAN_CONTENT_TAGS) else "" for token in _kiwi().tokenize(run))
