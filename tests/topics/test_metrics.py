import numpy as np
import pytest
from corpora import planted, rows_of, topics_of

from sparktopics.topics.metrics import DocumentCompletion, coherence


def test_one_topic_has_the_unigram_models_perplexity_however_often_documents_repeat():
    bags, _ = planted(documents=40)
    topics, halves = topics_of(bags.sum(0)[:, None]), DocumentCompletion.split(rows_of(bags), seed=0)
    seen, unseen = (half.to_dense(400) for half in halves)
    np.testing.assert_array_equal(seen + unseen, bags)
    unigram = np.exp(-np.average(np.log(topics.weights()[:, 0]), weights=unseen.sum(0)))
    thrice = DocumentCompletion(*(rows_of(np.tile(half, (3, 1))) for half in (seen, unseen)))
    assert [halves.perplexity(topics), thrice.perplexity(topics)] == pytest.approx([unigram] * 2, rel=1e-5)


def test_coherence_at_its_limits():
    bags = rows_of([[1, 1, 0, 1, 1, 1], [2, 5, 0, 1, 1, 0], [0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 1, 0]])
    always_together, never, everywhere, independent, alone = [0, 1], [0, 2], [3, 4], [0, 5], [0]
    found = coherence([np.array(terms) for terms in (always_together, never, everywhere, independent, alone)], bags, 6)
    np.testing.assert_allclose(found, [1, -1, 0, 0, np.nan], atol=1e-12)
