"""Finding phrases: runs of adjacent terms that go together, such as "black hole".

Phrases serve only to word labels. The topic model counts single terms.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex

from sparktopics.kernels.csr import Integers
from sparktopics.text.tokens import Tokens
from sparktopics.topics.vocabulary import Phrase, Vocabulary


@dataclass(frozen=True)
class PhraseConstants:
    """The tunable numbers of finding phrases."""

    #: The most terms in a phrase. More find longer names, at one sort of the sample each. A run is keyed by one
    #: int64, so W to this power must fit in that.
    max_terms: int = 3
    #: The commonest phrases that are kept. More give small topics phrases too, and make the model larger.
    max_phrases: int = 5_000
    #: A phrase is in this many documents of the sample. Fewer find rarer phrases, and chance ones too.
    min_documents: int = 4
    #: A phrase has this share of the uses of its rarest term. Lower admits looser pairings of common words.
    min_share: float = 0.2
    #: The uses that vote on how a phrase is spelt. More are surer of the usual spelling, and take longer.
    spelling_votes: int = 25


PHRASES = PhraseConstants()

#: Chinese leaves no space between words. Pairs of characters overlap, and keep theirs.
_SPACE_BETWEEN_CHINESE = regex.compile(r"(?<=(\p{Han})) (?!\1)(?=\p{Han})")


class _Run(NamedTuple):
    """A sequence of terms, and the positions of the sample's tokens at which it starts."""

    terms: tuple[int, ...]
    starts: Integers


def find_phrases(sample: Tokens, vocabulary: Vocabulary) -> tuple[Phrase, ...]:
    """Find the phrases in a `sample` of the corpus that are made of terms of `vocabulary`, the commonest first."""
    terms = vocabulary.token_indices(sample).astype(np.int64)
    to_corpus = vocabulary.tokens / max(int((terms >= 0).sum()), 1)
    runs = sorted(_frequent_runs(sample, terms, len(vocabulary)), key=lambda run: (-len(run.starts), run.terms))
    return tuple(
        Phrase(run.terms, _usual_spelling(sample, run), round(len(run.starts) * to_corpus))
        for run in runs[: PHRASES.max_phrases]
    )


def _frequent_runs(sample: Tokens, terms: Integers, width: int) -> Iterator[_Run]:
    """Yield the runs that qualify as phrases. `terms` has each token's term, which is negative if it is unknown.

    A longer run is sought only where a shorter one is frequent.
    """
    is_known = terms >= 0
    document_of = sample.row_ids
    term_uses = np.bincount(terms[is_known], minlength=width)
    # A token extends a run if it directly follows another term in the same document. The extra entry ends the last.
    extends_run = np.append(sample.is_adjacent & is_known & (terms != np.roll(terms, 1)), False)
    extends_run[sample.indptr] = False

    # For the run that starts at each token: its terms as the digits of a number, and the uses of its rarest term.
    keys = terms.copy()
    rarest_uses = term_uses[terms]
    starts = np.flatnonzero(is_known)
    for length in range(2, PHRASES.max_terms + 1):
        starts = starts[extends_run[starts + length - 1]]
        last_terms = terms[starts + length - 1]
        keys[starts] = keys[starts] * width + last_terms
        rarest_uses[starts] = np.minimum(rarest_uses[starts], term_uses[last_terms])

        starts = starts[np.argsort(keys[starts], kind="stable")]
        _, firsts, run_uses = np.unique(keys[starts], return_index=True, return_counts=True)
        is_frequent = run_uses >= PHRASES.min_documents
        is_cohesive = is_frequent & (run_uses >= PHRASES.min_share * rarest_uses[starts[firsts]])
        for first, uses in zip(firsts[is_cohesive], run_uses[is_cohesive], strict=True):
            run_starts = starts[first : first + uses]
            documents = np.count_nonzero(np.diff(document_of[run_starts])) + 1
            if documents >= PHRASES.min_documents:
                yield _Run(tuple(terms[run_starts[0] : run_starts[0] + length].tolist()), run_starts)
        starts = starts[np.repeat(is_frequent, run_uses)]


def _usual_spelling(sample: Tokens, run: _Run) -> str:
    """Return the commonest way in which the run's first uses are written."""
    positions = run.starts[: PHRASES.spelling_votes, None] + np.arange(len(run.terms))
    spellings = Counter(map(tuple, sample.words[positions].tolist()))
    words, _ = spellings.most_common(1)[0]
    return _SPACE_BETWEEN_CHINESE.sub("", " ".join(sample.displays[word] for word in words))
