"""Words for a topic, a cluster or a node."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.topics.kmeans import group_sums
from sparktopics.topics.vocabulary import Vocabulary

TOP_TERMS, LABEL_TERMS = 10, 3
UNUSED = "(unused)"
#: A term is not listed on the strength of less than this many expected tokens.
LEAST_TOKENS = 0.25
#: A label shows a phrase in place of a term if the phrase has this share of the group's uses of it.
_PHRASE_SHARE = 0.3


class Description(NamedTuple):
    label: str
    top_terms: list[str]
    term_indices: Integers
    source: str = "terms"  # of the label


def describe(counts: Any, vocabulary: Vocabulary, families: Integers | None = None) -> list[Description]:
    """From sparse term counts, a row per group: its commonest terms, and a label of those that set it apart.

    It is set apart from the corpus, and from the other groups of its family, no two of which get one label.
    """
    rows, overall = CSR.from_scipy(counts), vocabulary.token_counts / vocabulary.tokens
    rows = rows.where(rows.data >= LEAST_TOKENS)
    family = np.zeros(rows.n_rows, np.int64) if families is None else np.unique(families, return_inverse=True)[1]
    pooled = CSR.from_scipy(group_sums(rows.to_scipy(len(vocabulary)), family, family.max() + 1))
    descriptions: list[Description] = []
    taken: dict[int, set[str]] = defaultdict(set)
    for group in range(rows.n_rows):
        own, kin = (
            each.slice_rows(row, row + 1).to_dense(len(vocabulary))[0]
            for each, row in ((rows, group), (pooled, family[group]))
        )
        _, terms, tokens = rows.slice_rows(group, group + 1)
        terms = terms[np.lexsort((terms, -tokens))[: 4 * TOP_TERMS]]
        shares, siblings = own[terms] / max(own.sum(), 1), (kin - own)[terms] / max(kin.sum() - own.sum(), 1)
        telling = terms[np.argsort(-shares * np.log(2 * shares / (overall[terms] + siblings.clip(0))), kind="stable")]
        words = _words(telling, own, vocabulary)
        label = ", ".join(islice(words, LABEL_TERMS))
        while label in taken[family[group]] and (more := next(words, None)):
            label += f", {more}"
        taken[family[group]].add(label)
        top = terms[:TOP_TERMS].astype(np.int64)
        descriptions.append(Description(label or UNUSED, [vocabulary.displays[term] for term in top], top))
    return descriptions


def _words(terms: NDArray[Any], own: NDArray[Any], vocabulary: Vocabulary) -> Iterator[str]:
    """Each term, or the longest phrase that the group mostly uses it in. No term is shown twice."""
    shown: set[int] = set()
    for term in terms.tolist():
        if term in shown:
            continue
        choices: list[tuple[int, float, tuple[int, ...], str]] = [(1, 0.0, (term,), vocabulary.displays[term])]
        for phrase in vocabulary.phrases_with.get(term, ()):
            members = list(phrase.terms)
            # The phrase's uses fall to the group as those of its rarest term do, but no term can give more than it has.
            rarest = max(members)
            uses = min(own[rarest] * phrase.tokens / vocabulary.token_counts[rarest], own[members].min())
            if uses >= _PHRASE_SHARE * own[term] and shown.isdisjoint(members):
                choices.append((len(members), uses, phrase.terms, phrase.display))
        *_, chosen, display = max(choices)
        shown.update(chosen)
        yield display
