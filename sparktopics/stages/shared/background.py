"""Finding background topics: those of boilerplate or function words, which occur in documents on any subject.

Three signs are measured for each topic, and judged beside those of the median topic:

- *dominance*: how much of a document it usually takes, sum of theta^2 over sum of theta;
- *selectivity*: how far the other topics of its documents are from those of any document, as a KL divergence;
- *commonness*: the mean share of documents that its distinctive terms are in.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class BackgroundConstants:
    """The bars of three tests. A wider bar finds more background, and may keep a real subject out of the paths."""

    #: A thinly spread topic has less than these multiples of the median dominance and selectivity.
    thin_dominance: float = 0.85
    thin_selectivity: float = 0.25
    #: Boilerplate may fill up to this share of a document, but has under this multiple of the median selectivity.
    boilerplate_dominance: float = 0.6
    boilerplate_selectivity: float = 0.1
    #: Function words fill less than this share of a document...
    function_word_dominance: float = 0.45
    #: ...and their commonness is above this share of the documents, and above this multiple of the median.
    function_word_commonness: float = 0.2
    function_word_commonness_ratio: float = 2


BACKGROUND = BackgroundConstants()


def background_topics(mixtures: Any, topics: Topics, vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Mark the background topics (K), from a sample's `mixtures` (N x K, SciPy). It never marks all that are used."""
    mixtures = mixtures.astype(np.float64)
    cooccurrence = (mixtures.T @ mixtures).toarray()
    weight = mixtures.sum(0)
    is_used = weight > 0

    dominance = cooccurrence.diagonal() / np.maximum(weight, 1e-30)
    selectivity = _selectivity(cooccurrence)
    document_shares = vocabulary.document_counts / vocabulary.documents
    commonness = topics.mean_over_distinctive_terms(document_shares, vocabulary.token_counts)
    median_dominance, median_selectivity, median_commonness = (
        np.median(sign[is_used]) for sign in (dominance, selectivity, commonness)
    )

    bars = BACKGROUND
    is_thin = dominance < bars.thin_dominance * median_dominance
    is_thin &= selectivity < bars.thin_selectivity * median_selectivity
    is_boilerplate = dominance < bars.boilerplate_dominance
    is_boilerplate &= selectivity < bars.boilerplate_selectivity * median_selectivity
    min_commonness = max(bars.function_word_commonness, bars.function_word_commonness_ratio * median_commonness)
    is_function_words = (dominance < bars.function_word_dominance) & (commonness > min_commonness)

    found = is_used & (is_thin | is_boilerplate | is_function_words)
    return np.zeros_like(found) if found[is_used].all() else found


def _selectivity(cooccurrence: NDArray[np.float64]) -> NDArray[np.float64]:
    """KL(the topics that occur beside this one || those that occur beside any), from K x K co-occurrences."""
    beside_this = cooccurrence - np.diag(cooccurrence.diagonal())
    beside_any = np.tile(beside_this.sum(0), (len(beside_this), 1))
    np.fill_diagonal(beside_any, 0)
    p, q = ((counts + 1e-9) / (counts + 1e-9).sum(1, keepdims=True) for counts in (beside_this, beside_any))
    return (p * np.log(p / q)).sum(1)
