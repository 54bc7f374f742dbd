"""Words for a topic, a cluster or a node."""

from typing import Any, NamedTuple

import numpy as np

from sparktopics.kernels.sparse import Integers, Rows
from sparktopics.model.vocabulary import Vocabulary

TOP_TERMS, LABEL_TERMS = 10, 3
#: A term is not listed on the strength of less than this many expected tokens.
_LEAST_TOKENS = 0.25


class Description(NamedTuple):
    label: str
    top_terms: list[str]
    term_numbers: Integers
    source: str = "terms"  # of the label


def describe(counts: Any, vocabulary: Vocabulary) -> list[Description]:
    """From sparse term counts, a row per group: its commonest terms, and a label of those that set it apart."""
    rows, overall = Rows.of(counts), vocabulary.token_counts / vocabulary.token_counts.sum()
    rows = rows.where(rows.values >= _LEAST_TOKENS)
    descriptions = []
    for group in range(rows.height):
        _, terms, tokens = rows.span(group, group + 1)
        order = np.lexsort((terms, -tokens))[: 3 * TOP_TERMS]
        terms, shares = terms[order], tokens[order] / max(tokens.sum(), 1)
        telling = terms[np.argsort(-shares * np.log(shares / overall[terms]), kind="stable")[:LABEL_TERMS]]
        label = ", ".join(vocabulary.displays[term] for term in telling) or "(unused)"
        top = terms[:TOP_TERMS].astype(np.int64)
        descriptions.append(Description(label, [vocabulary.displays[term] for term in top], top))
    return descriptions
