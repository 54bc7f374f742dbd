"""Saying why a document is a stray: its `stray_reason`, and its `unexplained_terms`."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from sparktopics.kernels.csr import Floats
from sparktopics.text.gibberish import foreign_share, garbled_share, other_script_share
from sparktopics.text.languages import CHINESE, UNDETERMINED
from sparktopics.text.tokens import NO_LANGUAGE, Tokens
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import RARE, Vocabulary


@dataclass(frozen=True)
class ReasonConstants:
    """The bars between the reasons. They change no score or flag.

    Each share is of a text's tokens. Lowering one gives its reason more often, also to texts that are just off topic.
    """

    #: A text with fewer tokens is `too_short`. Higher gives fewer guesses, and fewer reasons that help.
    min_tokens: int = 5
    #: `other_language`, by its words: so many are unknown, and so many are function words of one other language.
    unknown_share: float = 0.35
    function_word_share: float = 0.25
    #: `other_language`, by its script or rules: more than this share is unknown, and in another script.
    other_script_share: float = 0.5
    #: `garbled`: so many are unknown strings that no language would spell.
    garbled_share: float = 0.35
    #: `garbled` Chinese, where any characters pass for words: more than this share is unknown.
    chinese_unknown_share: float = 0.9
    #: How many terms are listed. More explain better, and keep more of the text in the library.
    unexplained_terms: int = 8


REASONS = ReasonConstants()


def stray_reason(text: Tokens, vocabulary: Vocabulary, languages: Collection[int]) -> str:
    """Return `too_short`, `other_language`, `garbled` or `off_topic` for one text, in a corpus with `languages`."""
    if len(text.words) < REASONS.min_tokens:
        return "too_short"
    is_unknown = vocabulary.token_indices(text) == RARE
    unknown_share = float(is_unknown.mean())
    words = Counter(text.displays[word] for word in text.words)
    unknown = Counter(text.displays[word] for word in text.words[is_unknown])

    # A corpus in a language without rules has that language's function words among its terms.
    suspects = unknown if UNDETERMINED in languages else words
    if unknown_share >= REASONS.unknown_share and foreign_share(suspects) >= REASONS.function_word_share:
        return "other_language"
    if unknown_share >= REASONS.garbled_share and unknown_share * garbled_share(unknown) >= REASONS.garbled_share:
        return "garbled"

    language = int(text.language[0])
    if language in (NO_LANGUAGE, *languages):
        return "garbled" if language == CHINESE and unknown_share > REASONS.chinese_unknown_share else "off_topic"
    is_foreign = language != UNDETERMINED or unknown_share * other_script_share(unknown) > REASONS.other_script_share
    return "other_language" if is_foreign and unknown_share > REASONS.other_script_share else "off_topic"


def unexplained_terms(text: Tokens, mixture: Floats, vocabulary: Vocabulary, topics: Topics) -> list[str]:
    """Return the words that add most to KL(one text || what its topic `mixture` predicts), the highest first."""
    terms, first_tokens, counts = np.unique(text.word_terms[text.words], return_index=True, return_counts=True)
    indices = vocabulary.indices_of(text.terms)[terms]
    is_known = indices >= 0
    predicted = np.full(len(terms), 0.5 / vocabulary.tokens)  # less than for a term that was seen once
    predicted[is_known] += topics.weights_of(indices[is_known]) @ mixture

    is_too_common = indices < RARE
    surprise = np.where(is_too_common, 0, counts * np.log(counts / len(text.words) / predicted))
    order = np.lexsort((first_tokens, -surprise))[: REASONS.unexplained_terms]
    return [text.displays[word] for word in text.words[first_tokens[order[surprise[order] > 0]]]]
