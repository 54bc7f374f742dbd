"""Choosing and weighting the documents that others are compared with."""

from dataclasses import replace

import numpy as np

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.rng import content_keys
from sparktopics.stages.shared.reference import Neighbours, Reference, own_dots_of
from sparktopics.text.languages import UNDETERMINED, main_languages
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import group_sums, normalise_rows

_MOST_DOCUMENTS, _MOST_ENTRIES = 8_000, 2_500_000
#: A term's weight is shrunk as if this many more documents had it, on no subject at all.
_DOUBT = 10
#: An entry under this share of its document's mean entry costs more time than it is worth.
_LEAST_ENTRY = 0.9


def choose_reference(
    sample: InferredBatch, text_keys: Integers, points: Floats, width: int
) -> tuple[Reference, Integers, Neighbours]:
    """The reference set; its rows in the sample; and the whole sample's neighbours in it."""
    language, keys = sample.documents.language, content_keys(sample.documents.bags)
    rows = np.sort(np.unique(keys, return_index=True)[1])
    rows = rows[np.isin(language[rows], [UNDETERMINED, *main_languages(language)])][:_MOST_DOCUMENTS]
    rows = rows[: max(np.searchsorted(np.cumsum(sample.vectors.row_lengths[rows]), _MOST_ENTRIES), 100)]
    vectors = sample.vectors.take(rows)
    vectors = vectors.with_data(vectors.data * _topicality(sample, points, width)[vectors.indices])
    vectors = vectors.where(vectors.data >= _LEAST_ENTRY * (vectors.row_sums() / vectors.row_lengths)[vectors.row_ids])
    own_dots, trust = own_dots_of(vectors, sample.vectors.take(rows), width), np.ones(len(rows), np.float32)
    reference = Reference(CSR.from_scipy(vectors.to_scipy(width).T), keys[rows], trust, own_dots, text_keys[rows])

    places, similarities, originals = reference.neighbours(sample)
    usual = np.float32(np.median(similarities[:, :10]) or 1)
    neighbours = Neighbours(places, similarities / usual, originals)
    remoteness = neighbours.take(rows).remoteness()
    for code in np.unique(language[rows]):
        remoteness[language[rows] == code] -= np.median(remoteness[language[rows] == code])
    trust = np.exp(-remoteness.clip(0)).astype(np.float32)
    scaled = reference.vectors.with_data(reference.vectors.data / usual)
    return replace(reference, vectors=scaled, trust=trust, own_dots=own_dots / usual), rows, neighbours


def _topicality(sample: InferredBatch, points: Floats, width: int) -> Floats:
    """How far a term's documents lean one way, from the middle of their language: 0 for a term that is anywhere."""
    _, language, sizes = np.unique(sample.documents.language, return_inverse=True, return_counts=True)
    leanings = normalise_rows(points - (group_sums(points, language, len(sizes)) / sizes[:, None])[language])
    presence = sample.vectors.with_data(np.ones(len(sample.vectors.data))).to_scipy(width)
    # Without the constant, nothing would be left where all documents have the same topics.
    return (np.linalg.norm(presence.T @ leanings, axis=1) / (presence.sum(0) + _DOUBT) + 0.01).astype(np.float32)
