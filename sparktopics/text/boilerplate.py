"""Passages that many documents repeat word for word, such as a licence or a disclaimer."""

import numpy as np

from sparktopics.text.shingles import covered_by, shared_runs, tokens_outside
from sparktopics.text.tokens import Tokens

#: A passage is known by its runs of this many terms. Shorter runs also recur in ordinary prose.
RUN = 10
_LEAST_SHARE, _LEAST_DOCUMENTS = 0.05, 10
#: A document that would be left with fewer tokens keeps its passages: they are what it says.
_LEAST_LEFT = 5
#: If that goes for more than this share of those with any, the corpus is made of such passages: none is a notice.
_MOST_EMPTIED = 0.25


def find_boilerplate(sample: Tokens) -> tuple[int, ...]:
    """The hashes of the runs that a twentieth of the documents have."""
    boilerplate = shared_runs(sample, RUN, max(_LEAST_SHARE * len(sample.language), _LEAST_DOCUMENTS))
    left = tokens_outside(sample, covered_by(sample, RUN, boilerplate))
    has_notice = left < sample.lengths
    is_made_of_them = (has_notice & (left < _LEAST_LEFT)).sum() > _MOST_EMPTIED * has_notice.sum()
    return () if is_made_of_them else tuple(boilerplate.tolist())


def without_boilerplate(tokens: Tokens, boilerplate: tuple[int, ...]) -> Tokens:
    if not boilerplate:
        return tokens
    is_covered = covered_by(tokens, RUN, np.array(boilerplate, np.uint64))
    return tokens.where(~is_covered | (tokens_outside(tokens, is_covered) < _LEAST_LEFT)[tokens.row_ids])
