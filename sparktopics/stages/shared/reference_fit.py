"""Choosing the reference set from the fitting sample, and weighting its terms and documents."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.rng import Keys, content_keys
from sparktopics.stages.shared.reference import Neighbours, Reference, self_similarities
from sparktopics.text.languages import UNDETERMINED, main_languages
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.matrices import group_sums, normalise_rows


@dataclass(frozen=True)
class ReferenceConstants:
    """The size and the weights of the reference set."""

    #: The most documents, and the most non-zeros. More cover small themes, and slow the placing of every document.
    max_documents: int = 8_000
    max_entries: int = 2_500_000
    #: So many documents are kept however long they are. Fewer would leave too few neighbours to judge by.
    min_documents: int = 100
    #: An entry under this share of its document's mean entry is dropped. Higher is quicker, and less exact.
    min_entry: float = 0.9
    #: A term's weight is shrunk as if this many more documents had it, on no subject. Higher trusts rare terms less.
    topicality_prior: float = 10
    #: The least weight of a term. Without it, nothing would be left where all documents have the same topics.
    topicality_floor: float = 0.01
    #: Similarities are scaled so that the median over so many nearest neighbours is 1. It sets only their unit.
    scale_neighbours: int = 10


REFERENCE = ReferenceConstants()


class Neighbourhood(NamedTuple):
    """A reference set, and how the fitting sample relates to it."""

    reference: Reference
    rows: Integers  # R: each reference document's row in the sample
    neighbours: Neighbours  # of every document of the sample


def choose_reference(sample: InferredBatch, text_keys: Integers, points: Floats, terms: int) -> Neighbourhood:
    """Choose and weight the reference set.

    Args:
        sample: N documents in random order.
        text_keys: A hash of each one's text.
        points: N x any: where each lies among the topics.
        terms: W, the size of the vocabulary.
    """
    keys = content_keys(sample.documents.bags)
    rows = _choose_rows(sample, keys)
    vectors = sample.vectors.take(rows)
    weighted = vectors.with_data(vectors.data * _topicality(sample, points, terms)[vectors.indices])
    mean_entries = weighted.row_sums() / weighted.row_lengths
    weighted = weighted.where(weighted.data >= REFERENCE.min_entry * mean_entries[weighted.row_ids])
    unscaled = Reference(
        vectors=CSR.from_scipy(weighted.to_scipy(terms).T),
        keys=keys[rows],
        trust=np.ones(len(rows), np.float32),
        self_similarities=self_similarities(weighted, vectors, terms),
        text_keys=text_keys[rows],
    )

    neighbours = unscaled.neighbours(sample)
    unit = np.float32(np.median(neighbours.similarities[:, : REFERENCE.scale_neighbours]) or 1)
    neighbours = neighbours._replace(similarities=neighbours.similarities / unit)
    reference = replace(
        unscaled,
        vectors=unscaled.vectors.with_data(unscaled.vectors.data / unit),
        trust=_trust(neighbours.take(rows), sample.documents.language[rows]),
        self_similarities=unscaled.self_similarities / unit,
    )
    return Neighbourhood(reference, rows, neighbours)


def _choose_rows(sample: InferredBatch, keys: Keys) -> Integers:
    """The first distinct documents, less those in a language that the corpus has few of."""
    language = sample.documents.language
    rows = np.sort(np.unique(keys, return_index=True)[1])
    rows = rows[np.isin(language[rows], [UNDETERMINED, *main_languages(language)])][: REFERENCE.max_documents]
    affordable = np.searchsorted(np.cumsum(sample.vectors.row_lengths[rows]), REFERENCE.max_entries)
    return rows[: max(affordable, REFERENCE.min_documents)]


def _topicality(sample: InferredBatch, points: Floats, terms: int) -> Floats:
    """W: how far a term's documents lean one way from the middle of their language; 0 for one that is anywhere."""
    _, language, sizes = np.unique(sample.documents.language, return_inverse=True, return_counts=True)
    language_means = group_sums(points, language, len(sizes)) / sizes[:, None]
    directions = normalise_rows(points - language_means[language])
    has_term = sample.vectors.presence().to_scipy(terms)
    leaning = np.linalg.norm(has_term.T @ directions, axis=1) / (has_term.sum(0) + REFERENCE.topicality_prior)
    return (leaning + REFERENCE.topicality_floor).astype(np.float32)


def _trust(neighbours: Neighbours, language: NDArray[np.int8]) -> Floats:
    """R: exp(-remoteness above its language's median), so that strays do not make each other look ordinary."""
    remoteness = neighbours.remoteness()
    for code in np.unique(language):
        remoteness[language == code] -= np.median(remoteness[language == code])
    return np.exp(-remoteness.clip(0)).astype(np.float32)
