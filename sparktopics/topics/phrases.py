"""Runs of terms that go together, such as "black hole", for labels."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import regex

from sparktopics.kernels.csr import Integers
from sparktopics.text.tokens import Tokens
from sparktopics.topics.vocabulary import Phrase, Vocabulary

_LONGEST, _MOST_PHRASES, _LEAST_DOCUMENTS, _EXAMPLES = 3, 5_000, 4, 25
#: A phrase takes at least this share of the uses of its rarest term.
_LEAST_SHARE = 0.2
#: Chinese leaves no space between words. Pairs of characters overlap, and keep theirs.
_BETWEEN_CHINESE = regex.compile(r"(?<=(\p{Han})) (?!\1)(?=\p{Han})")


def find_phrases(sample: Tokens, vocabulary: Vocabulary) -> tuple[Phrase, ...]:
    """The commonest first."""
    terms = vocabulary.indices_of(sample.terms)[sample.term_of][sample.words].astype(np.int64)
    scale = vocabulary.tokens / max(int((terms >= 0).sum()), 1)
    found = sorted(_frequent_runs(sample, terms, len(vocabulary)), key=lambda run: (-len(run[1]), run[0]))
    return tuple(
        Phrase(run, _display(sample, places[:_EXAMPLES], len(run)), round(len(places) * scale))
        for run, places in found[:_MOST_PHRASES]
    )


def _frequent_runs(sample: Tokens, terms: Integers, width: int) -> Iterator[tuple[tuple[int, ...], Integers]]:
    """Each run, and where it starts. A longer run is sought only where a shorter one is frequent."""
    owners, uses = sample.row_ids, np.bincount(terms[terms >= 0], minlength=width)
    continues = np.append(sample.follows & (terms >= 0) & (terms != np.roll(terms, 1)), False)
    continues[sample.indptr] = False
    places = np.flatnonzero(terms >= 0)
    keys, rarest = terms, uses[terms]
    for length in range(2, _LONGEST + 1):
        places = places[continues[places + length - 1]]
        last = terms[places + length - 1]
        keys, rarest = keys.copy(), rarest.copy()
        keys[places], rarest[places] = keys[places] * width + last, np.minimum(rarest[places], uses[last])
        places = places[np.argsort(keys[places], kind="stable")]
        _, firsts, counts = np.unique(keys[places], return_index=True, return_counts=True)
        is_frequent = counts >= _LEAST_DOCUMENTS
        is_bound = is_frequent & (counts >= _LEAST_SHARE * rarest[places[firsts]])
        for first, count in zip(firsts[is_bound], counts[is_bound], strict=True):
            starts = places[first : first + count]
            if np.count_nonzero(np.diff(owners[starts])) + 1 >= _LEAST_DOCUMENTS:
                yield tuple(terms[starts[0] : starts[0] + length].tolist()), starts
        places = places[np.repeat(is_frequent, counts)]


def _display(sample: Tokens, places: Integers, length: int) -> str:
    spellings = Counter(map(tuple, sample.words[places[:, None] + np.arange(length)].tolist()))
    return _BETWEEN_CHINESE.sub("", " ".join(sample.displays[word] for word in spellings.most_common(1)[0][0]))
