import numpy as np
from samples import block_topics, planted_sample, three_subjects


def test_a_topic_that_is_a_small_part_of_every_document_is_background():
    assert np.flatnonzero(three_subjects().is_background).tolist() == [9]


def test_long_boilerplate_in_a_third_of_the_documents_is_background():
    rng = np.random.default_rng(0)
    theta = np.zeros((900, 10))
    theta[::3, 9] = 1
    for row in range(900):
        theta[row, 3 * (row // 300) :][:3] = rng.dirichlet([0.7] * 3)
    assert np.flatnonzero(planted_sample(theta, block_topics(10), np.full(900, 100)).is_background).tolist() == [9]
