import numpy as np
import pytest
from corpora import planted, rows_of, topics_of

from sparktopics.topics.metrics import DocumentCompletion, coherence


def test_one_topic_has_the_unigram_models_perplexity_however_often_documents_repeat():
    bags, _ = planted(documents=40)
    topics = topics_of(bags.sum(0)[:, None])
    halves = DocumentCompletion.split(rows_of(bags), seed=0)
    seen, unseen = (half.to_dense(400) for half in halves)
    np.testing.assert_array_equal(seen + unseen, bags)
    unigram = np.exp(-np.average(np.log(topics.weights()[:, 0]), weights=unseen.sum(0)))
    thrice = DocumentCompletion(*(rows_of(np.tile(half, (3, 1))) for half in (seen, unseen)))
    assert halves.perplexity(topics) == pytest.approx(unigram, rel=1e-5)
    assert thrice.perplexity(topics) == pytest.approx(unigram, rel=1e-5)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        pytest.param([0, 1], 1, id="always together"),
        pytest.param([0, 2], -1, id="never together"),
        pytest.param([3, 4], 0, id="in every document"),
        pytest.param([0, 5], 0, id="independent"),
        pytest.param([0], np.nan, id="alone"),
    ],
)
def test_coherence_at_its_limits(terms, expected):
    bags = rows_of([[1, 1, 0, 1, 1, 1], [2, 5, 0, 1, 1, 0], [0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 1, 0]])
    longer_list = np.arange(3)  # so that the list under test is padded
    found, _ = coherence([np.array(terms), longer_list], bags, 6)
    np.testing.assert_allclose(found, expected, atol=1e-12)
