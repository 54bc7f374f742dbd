"""Language identification by function words: for a corpus, and for each of its texts.

There are three questions, with a function for each:

- `detect_corpus_languages`: which languages should an analyser have?
- `choose_text_languages`: which of those should analyse a text, where several share a script?
- `label_languages`: which language is reported for a text that has been analysed?

The first two count votes. A text gives a language one vote for each distinct function word of that language in it.
Chinese, Japanese and Korean get their votes from words in their scripts instead. Languages that share a script are
rivals.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.languages import PROFILES
from sparktopics.kernels.csr import CSR, Floats, Integers, matmul, sizes_to_offsets
from sparktopics.text.languages import LANGUAGES, UNDETERMINED
from sparktopics.text.rules import Language, Word
from sparktopics.text.stop_words import fold_spelling, stopwordsiso_words
from sparktopics.text.tokens import NO_LANGUAGE, Tokens
from sparktopics.text.words import detect_script


@dataclass(frozen=True)
class LanguageIdConstants:
    """The thresholds of language identification."""

    #: A text is judged by this many bytes from its middle, since it may begin with a menu, or a licence in English.
    #: More are surer, and slower.
    sample_bytes: int = 1_000
    #: A text is clearly in a language only with this many votes. Fewer let shorter texts count, and chance matches too.
    min_votes: int = 3
    #: The votes must also be this share of the text's distinct words. A lower share admits terse texts, and long texts
    #: that match by chance.
    min_vote_share: float = 0.08
    #: They must also be this many times those of any rival that is chosen already. A lower factor tells close relatives
    #: apart, but may find both in a corpus that has only one.
    rival_factor: int = 2
    #: A language is chosen only if this many texts are clearly in it. Fewer find it in a tiny corpus, or by chance.
    min_texts: int = 3
    #: Those must also be this share of the sample. A lower share serves smaller minorities, but a second language in a
    #: script makes every text slower to analyse.
    min_text_share: float = 0.01
    #: The first language of a script needs votes from this share of all the words in that script. A lower share finds
    #: it in terse texts, but lets a few foreign texts impose their rules on a corpus without function words.
    min_script_share: float = 0.04
    #: The vote of a Han word for Chinese. Japanese has Han too: a higher vote takes more Japanese for Chinese, and a
    #: lower one misses short Chinese texts.
    han_vote: float = 0.2
    #: A text's label is doubted from this many words on that are not markers. Fewer catch shorter foreign texts, but
    #: leave more titles and lists undetermined.
    min_words_to_doubt: int = 30
    #: Such a text is undetermined with fewer markers than this per other word. A higher ratio catches more foreign
    #: texts, and more terse ones by mistake.
    min_marker_ratio: float = 0.01


LANGUAGE_ID = LanguageIdConstants()

#: These serve their scripts, unless the corpus shows that another language does.
DEFAULT_LANGUAGES = ("en", "ru", "zh")
#: The languages that are known by their letters: each one's script, and the vote of a word in it.
_KNOWN_BY_SCRIPT = {"zh": ("han", LANGUAGE_ID.han_vote), "ja": ("kana", 1.0), "ko": ("hangul", 1.0)}


class _VoteTable(NamedTuple):
    """The votes that a word casts, as pairs of a language's index and a weight."""

    by_word: dict[str, list[tuple[int, float]]]
    by_script: dict[str | None, list[tuple[int, float]]]  # for a word that is not in `by_word`


def detect_corpus_languages(sample: Tokens) -> list[str]:
    """Find the languages of a corpus.

    They are chosen one at a time. The next is the one with the most votes in the texts that are clearly in it.

    Args:
        sample: Some of its texts, as `tokenise_middles` gives them.

    Returns:
        The codes in the order of choosing, then each of `DEFAULT_LANGUAGES` whose script none of them has. If those are
        just the defaults, they come in their usual order.
    """
    languages = tuple(map(Language.installed, PROFILES))
    votes = _count_votes(sample, languages)  # texts x languages
    n_texts = len(votes)
    min_texts = max(min(LANGUAGE_ID.min_texts, n_texts), LANGUAGE_ID.min_text_share * n_texts, 1)

    bags = sample.term_counts()
    entry_scripts = np.array([detect_script(term[0]) or "" for term in sample.terms], str)[bags.indices]
    words_in_script = np.array([np.isin(entry_scripts, profile.scripts).sum() for profile in PROFILES.values()])
    is_eligible = votes.sum(0) >= LANGUAGE_ID.min_script_share * words_in_script
    needed_by_text = np.maximum(LANGUAGE_ID.min_vote_share * bags.row_lengths, LANGUAGE_ID.min_votes)
    needed = np.tile(needed_by_text[:, None], len(languages))

    chosen = []
    for _ in languages:
        is_clear = votes >= needed
        is_candidate = is_eligible & (is_clear.sum(0) >= min_texts)
        clear_votes = np.where(is_candidate, (votes * is_clear).sum(0), 0)
        if not clear_votes.any():
            break
        best = clear_votes.argmax()
        chosen.append(languages[best].code)
        # A language is its own rival, so it cannot be chosen twice.
        is_rival = np.array([_share_a_script(chosen[-1], code) for code in PROFILES])
        needed = np.maximum(needed, LANGUAGE_ID.rival_factor * np.outer(votes[:, best], is_rival))
        is_eligible |= is_rival

    unrivalled = [code for code in DEFAULT_LANGUAGES if not any(_share_a_script(code, other) for other in chosen)]
    found = chosen + unrivalled
    return list(DEFAULT_LANGUAGES) if set(found) == set(DEFAULT_LANGUAGES) else found


def has_shared_script(languages: Sequence[Language]) -> bool:
    """Return whether any two of `languages` share a script, so that each text needs a choice between them."""
    return _first_rivals(languages) != list(range(len(languages)))


def choose_text_languages(texts: Tokens, languages: tuple[Language, ...]) -> NDArray[np.intp]:
    """Choose the language that each text is analysed in.

    Args:
        texts: As `tokenise_middles` gives them.
        languages: The analyser's languages. The first in a script serves it by default.

    Returns:
        For each text, the index of the language whose votes are furthest ahead of its script's default; 0 if none is.
    """
    votes = _count_votes(texts, languages)
    return (votes - votes[:, _first_rivals(languages)]).argmax(1)


def label_languages(indptr: Integers, numbers: NDArray[np.int32], words: list[Word]) -> NDArray[np.int8]:
    """Label each text with the language whose rules analysed most of its words.

    Args:
        indptr: Where each of the D texts starts in `numbers` (D + 1).
        numbers: The texts' words, stop words included, as indices into `words`.
        words: The distinct words.

    Returns:
        An index into `LANGUAGES` for each text. It is `UNDETERMINED` for a long text that lacks the language's markers
        (see `Word`), and `NO_LANGUAGE` for one with no words.
    """
    n_texts = len(indptr) - 1
    n_kinds = 2 * len(LANGUAGES)  # of word: each language's markers, and its other words
    word_kinds = np.array([2 * word.language + word.is_marker for word in words], np.int16)
    cells = np.repeat(np.arange(n_texts) * n_kinds, np.diff(indptr)) + word_kinds[numbers]
    counts = np.bincount(cells, minlength=n_texts * n_kinds).reshape(n_texts, len(LANGUAGES), 2)
    language = counts.sum(2).argmax(1).astype(np.int8)
    others, markers = counts[np.arange(n_texts), language].T
    lacks_markers = (others >= LANGUAGE_ID.min_words_to_doubt) & (markers < LANGUAGE_ID.min_marker_ratio * others)
    language[lacks_markers] = UNDETERMINED
    language[others + markers == 0] = NO_LANGUAGE
    return language


def _share_a_script(code: str, other: str) -> bool:
    return not set(PROFILES[code].scripts).isdisjoint(PROFILES[other].scripts)


def _first_rivals(languages: Sequence[Language]) -> list[int]:
    """Return, for each language, the index of the first that shares a script with it, which may be itself."""
    codes = [language.code for language in languages]
    return [next(index for index, other in enumerate(codes) if _share_a_script(code, other)) for code in codes]


def _count_votes(tokens: Tokens, languages: tuple[Language, ...]) -> Floats:
    """Return the votes of each text for each language (texts x languages)."""
    table = _vote_table(languages)
    term_votes = [
        table.by_word.get(fold_spelling(term)) or table.by_script.get(detect_script(term[0]), [])
        for term in tokens.terms
    ]
    indptr = sizes_to_offsets(np.array([len(votes) for votes in term_votes], np.int64))
    indices, weights = np.array([vote for votes in term_votes for vote in votes]).reshape(-1, 2).T
    votes_by_term = CSR(indptr, indices.astype(np.int32), weights.astype(np.float32))
    bags = tokens.term_counts()
    has_term = bags.presence()
    return matmul(has_term, votes_by_term, len(languages))


@lru_cache(maxsize=2)  # for all languages, and for one analyser's
def _vote_table(languages: tuple[Language, ...]) -> _VoteTable:
    indices = {language.code: index for index, language in enumerate(languages)}
    table = _VoteTable(by_word=defaultdict(list), by_script={})
    for language in languages:
        code = language.code
        if code in _KNOWN_BY_SCRIPT:
            script, weight = _KNOWN_BY_SCRIPT[code]
            table.by_script[script] = [(indices[code], weight)]
        else:
            # Our Russian list is short, as most of its function words are known by their part of speech.
            function_words = stopwordsiso_words(code) if code == "ru" else language.stop_words
            for word in function_words:
                table.by_word[word].append((indices[code], 1.0))
    return table
