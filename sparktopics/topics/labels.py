"""Labels and top terms for groups of documents: topics, clusters, or nodes of the hierarchy.

A group's *top terms* are its commonest. Its *label* is made of the few that set it apart, both from the corpus and from
its *siblings*, the other groups of its *family* (such as the children of one node).
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.topics.matrices import group_sums
from sparktopics.topics.vocabulary import Vocabulary

#: The length of the published lists of top terms.
TOP_TERMS = 10
#: The label of a group that has no terms.
UNUSED = "(unused)"


@dataclass(frozen=True)
class LabelConstants:
    """The tunable numbers of labelling."""

    #: The terms or phrases in a label. More tell groups apart better, and take longer to read.
    label_terms: int = 3
    #: A label is chosen from this many of the commonest terms. More allow sharper words, which fewer documents have.
    candidate_terms: int = 40
    #: A term is listed only with this many expected tokens. Fewer fill the lists of small groups, but with noise.
    min_tokens: float = 0.25
    #: A phrase is shown in place of a term if it has this share of the group's uses of the term. Lower shows more
    #: phrases, which are less typical of the group.
    min_phrase_share: float = 0.3


LABELS = LabelConstants()


class Description(NamedTuple):
    """The words that describe one group.

    Attributes:
        label: A few terms or phrases, joined by commas, or a name that was given.
        top_terms: Up to `TOP_TERMS` terms as they are displayed, the commonest first.
        term_indices: The same terms, as indices into the vocabulary.
        source: Where the label came from, as published in `label_source`.
    """

    label: str
    top_terms: list[str]
    term_indices: Integers
    source: str = "terms"


class _Wording(NamedTuple):
    """A way to show a term in a label. Of several the greatest is shown: the longest, and then the most used."""

    length: int
    uses: float
    terms: tuple[int, ...]
    display: str


def describe(counts: Any, vocabulary: Vocabulary, families: Integers | None = None) -> list[Description]:
    """Give each group its top terms and a label.

    Args:
        counts: Groups x W, SciPy sparse: the groups' term counts.
        vocabulary: Gives the terms' frequencies in the corpus, their displays, and the phrases.
        families: Each group's family. By default all are siblings.

    Returns:
        A description for each group. A label that an earlier sibling has is lengthened, while there are terms to add.
    """
    width = len(vocabulary)
    corpus_shares = vocabulary.token_counts / vocabulary.tokens
    rows = CSR.from_scipy(counts)
    rows = rows.where(rows.data >= LABELS.min_tokens)
    family_of = np.zeros(rows.n_rows, np.int64) if families is None else np.unique(families, return_inverse=True)[1]
    family_rows = CSR.from_scipy(group_sums(rows.to_scipy(width), family_of, family_of.max() + 1))

    descriptions = []
    labels_by_family: dict[int, set[str]] = defaultdict(set)
    for group, family in enumerate(family_of):
        row = rows.slice_rows(group, group + 1)
        own_counts = row.to_dense(width)[0]
        family_counts = family_rows.slice_rows(family, family + 1).to_dense(width)[0]
        commonest = row.indices[np.lexsort((row.indices, -row.data))]
        ranked = _by_distinctiveness(commonest[: LABELS.candidate_terms], own_counts, family_counts, corpus_shares)
        label = _unique_label(_label_words(ranked, own_counts, vocabulary), labels_by_family[family])
        labels_by_family[family].add(label)
        top_terms = commonest[:TOP_TERMS].astype(np.int64)
        descriptions.append(Description(label or UNUSED, [vocabulary.displays[term] for term in top_terms], top_terms))
    return descriptions


def _by_distinctiveness(
    terms: NDArray[Any], own_counts: Floats, family_counts: Floats, corpus_shares: NDArray[Any]
) -> NDArray[Any]:
    """Sort `terms` by falling p ln(p / q): p is a term's share of the group, q the mean of its other two shares.

    Those are its share of the corpus and its share of the group's siblings.
    """
    shares = own_counts[terms] / max(own_counts.sum(), 1)
    sibling_shares = (family_counts - own_counts)[terms] / max(family_counts.sum() - own_counts.sum(), 1)
    scores = shares * np.log(2 * shares / (corpus_shares[terms] + sibling_shares.clip(0)))
    return terms[np.argsort(-scores, kind="stable")]


def _unique_label(words: Iterator[str], taken: set[str]) -> str:
    """Join the first `words` into a label, and add more for as long as it is one of those `taken`."""
    label = ", ".join(islice(words, LABELS.label_terms))
    while label in taken:
        word = next(words, None)
        if not word:
            break
        label += f", {word}"
    return label


def _label_words(terms: NDArray[Any], own_counts: Floats, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield each term's display, or the longest phrase that the group often uses it in. No term is shown twice."""
    shown: set[int] = set()
    for term in terms.tolist():
        if term in shown:
            continue
        wordings = [_Wording(1, 0.0, (term,), vocabulary.displays[term])]
        for phrase in vocabulary.phrases_with.get(term, ()):
            members = list(phrase.terms)
            rarest = max(members)  # the vocabulary is sorted by falling document count
            # The phrase's uses fall to the group as those of its rarest term do, but no term can give more than it has.
            uses = min(own_counts[rarest] * phrase.tokens / vocabulary.token_counts[rarest], own_counts[members].min())
            if uses >= LABELS.min_phrase_share * own_counts[term] and shown.isdisjoint(members):
                wordings.append(_Wording(len(members), uses, phrase.terms, phrase.display))
        best = max(wordings)
        shown.update(best.terms)
        yield best.display
