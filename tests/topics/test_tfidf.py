"""Documents and topics as tf-idf vectors."""

import numpy as np
import pytest
from corpora import inferred_batch, rows_of

from sparktopics.text.analyser import Analyser
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.vocabulary import Vocabulary


def test_rare_terms_count_towards_a_vectors_length_and_common_ones_do_not():
    vocabulary = Vocabulary(["aa", "bb"], ["aa", "bb"], np.array([4, 1]), np.array([9, 2]), ["common"], documents=9)
    documents = vocabulary.encode(Analyser(()).analyse(["bb aa aa common rare rare rare"]))
    weights = np.array([(1 + np.log(2)) * (1 + np.log(2)), 1 + np.log(5), (1 + np.log(3)) * (1 + np.log(5))])
    assert documents.bags.to_dense(2).tolist() == [[2, 1]]
    assert documents.token_count.tolist() == [7]
    assert vocabulary.tfidf(documents).data == pytest.approx(weights[:2] / np.linalg.norm(weights))


def test_a_member_is_compared_with_centroids_made_without_it():
    rng = np.random.default_rng(0)
    mixtures, vectors = rng.dirichlet(np.full(3, 20), 30), rng.random((30, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    others = vectors[1:].T @ mixtures[1:]
    cosines = TopicCentroids(rows_of(vectors.T @ mixtures), 3).cosines(
        inferred_batch(mixtures, vectors), is_member=True
    )
    assert cosines[0] == pytest.approx(vectors[0] @ others / np.linalg.norm(others, axis=0), rel=1e-3)
