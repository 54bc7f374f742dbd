"""Counting the documents whose texts have given way to an error page, a notice or another document's text."""

import numpy as np

from sparktopics.incremental.drift import NewDocuments
from sparktopics.text.shingles import own_tokens
from sparktopics.text.tokens import Tokens
from sparktopics.topics.vocabulary import Vocabulary

#: Unrelated texts seldom share a run of so many terms, and even a short notice has one.
_RUN = 5


def count_replaced_texts(new_documents: NewDocuments, vocabulary: Vocabulary, may_shrink: bool) -> int:
    """About how many changed documents have lost over half of what they said.

    One has if it is mostly passages that others repeat and has left its topic; or, unless texts `may_shrink`, if it has
    half its former length. Those that doubled count against these, so that texts which merely differ cancel out.
    """
    tokens, rows, weight = new_documents
    # Without the unknown terms, a request's id or a user's name cannot break up a repeated passage.
    known = tokens.where(vocabulary.indices_of(tokens.terms)[tokens.term_of[tokens.words]] >= 0)
    former = np.array(rows["former_tokens"].fill_null(0))
    is_changed = np.array(rows["state"]) == "changed"
    has_moved = np.array(rows["top_topic"].fill_null(-1)) != np.array(rows["former_topic"].fill_null(-1))
    is_hollow = has_moved & (2 * own_tokens(known, _RUN) < np.minimum(former, known.lengths))
    if may_shrink:
        return round(weight * (is_changed & is_hollow).sum())
    has_shrunk, has_grown = 2 * known.lengths < former, known.lengths > 2 * former
    return round(weight * ((is_changed & (is_hollow | has_shrunk)).sum() - (is_changed & has_grown & ~is_hollow).sum()))


def repeated_share(tokens: Tokens) -> float:
    """The share of the documents that are mostly passages which others repeat."""
    return float(np.mean(2 * own_tokens(tokens, _RUN) < tokens.lengths))
