"""Telling topics of boilerplate and function words from those of a subject."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary


def background_topics(shares: Any, topics: Topics, vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """From a sample's mixtures (D x K, sparse). Each sign is judged beside the median topic's."""
    shares = shares.astype(np.float64)
    together, weight = (shares.T @ shares).toarray(), shares.sum(0)
    is_used = weight > 0
    part = together.diagonal() / np.maximum(weight, 1e-30)  # of its documents that a topic usually takes
    telling = _divergence_of_company(together)
    commonness = topics.mean_over_distinctive_terms(
        vocabulary.document_counts / vocabulary.documents, vocabulary.token_counts
    )
    usual_part, usual_telling, usual_commonness = (np.median(sign[is_used]) for sign in (part, telling, commonness))

    is_thin = (part < 0.85 * usual_part) & (telling < 0.25 * usual_telling)
    is_boilerplate = (part < 0.6) & (telling < 0.1 * usual_telling)
    is_function_words = (part < 0.45) & (commonness > max(0.2, 2 * usual_commonness))
    found = is_used & (is_thin | is_boilerplate | is_function_words)
    return found & ~found[is_used].all()


def _divergence_of_company(together: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far the other topics of a topic's documents are from those of any document."""
    together = together - np.diag(together.diagonal())
    anywhere = np.tile(together.sum(0), (len(together), 1))
    np.fill_diagonal(anywhere, 0)
    company, usual = ((m + 1e-9) / (m + 1e-9).sum(1, keepdims=True) for m in (together, anywhere))
    return (company * np.log(company / usual)).sum(1)
