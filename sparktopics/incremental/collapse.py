"""Spotting texts that have been replaced by filler: an error page, a legal notice, or another document's text."""

from dataclasses import dataclass

import numpy as np

from sparktopics.incremental.diff import NewDocuments
from sparktopics.text.shingles import count_unshared_tokens
from sparktopics.text.tokens import Tokens
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class CollapseConstants:
    """What counts as filler."""

    #: Tokens are filler if they lie in a run of so many terms that another text has too. Unrelated texts seldom share
    #: one this long. Shorter catches briefer notices, and takes stock phrases for filler.
    run_length: int = 5
    #: A text has collapsed if less than one part in so many is left of it. Lower catches milder damage, and holds back
    #: nights of ordinary editing.
    shrink_factor: int = 2


COLLAPSE = CollapseConstants()


def count_replaced_texts(new: NewDocuments, vocabulary: Vocabulary, may_shrink: bool) -> int:
    """Estimate how many changed documents have lost over half of what they said.

    One has if it is mostly filler and has left its topic; or, unless texts `may_shrink`, if it has half its previous
    length. Those that doubled count against these, so that texts which merely differ cancel out.
    """
    tokens, rows, factor = new.tokens, new.rows, COLLAPSE.shrink_factor
    # Without the unknown terms, a request's id or a user's name cannot break up a repeated passage.
    known = tokens.where(vocabulary.token_indices(tokens) >= 0)
    previous_lengths = np.array(rows["former_tokens"].fill_null(0))
    is_changed = np.array(rows["state"]) == "changed"
    has_moved = np.array(rows["top_topic"].fill_null(-1)) != np.array(rows["former_topic"].fill_null(-1))
    is_mostly_filler = factor * count_unshared_tokens(known, COLLAPSE.run_length) < np.minimum(
        previous_lengths, known.lengths
    )
    is_replaced = is_changed & has_moved & is_mostly_filler
    if may_shrink:
        return round(new.weight * is_replaced.sum())

    has_shrunk = is_changed & (factor * known.lengths < previous_lengths)
    has_grown = is_changed & (known.lengths > factor * previous_lengths)
    return round(new.weight * ((is_replaced | has_shrunk).sum() - (has_grown & ~is_replaced).sum()))


def filler_share(tokens: Tokens) -> float:
    """Return the share of the documents that are mostly passages which others of them repeat."""
    return float(np.mean(COLLAPSE.shrink_factor * count_unshared_tokens(tokens, COLLAPSE.run_length) < tokens.lengths))
