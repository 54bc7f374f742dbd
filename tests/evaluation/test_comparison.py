import pytest
from corpora import corpus_of, planted, topics_of

from sparktopics.config.sources import validate
from sparktopics.evaluation.comparison import compare, likeness
from sparktopics.evaluation.results import Tuning


def test_likeness_pairs_topics_whatever_their_order():
    first = topics_of([[9, 0], [0, 2], [0, 2]])
    assert likeness(first, topics_of([[0, 1], [7, 0], [7, 0]])) == pytest.approx(1)
    assert likeness(first, topics_of([[0, 1], [7, 0], [0, 0]])) == pytest.approx((1 + 0.5**0.5) / 2)


def test_the_planted_number_of_topics_is_recommended(spark):
    bags, _ = planted(documents=600, topics=6)
    with corpus_of(spark, bags) as corpus:
        rows = list(compare(corpus, ["plsa"], [3, 6, 15], 2, validate({})))
    too_few, right, too_many = rows
    recommendation = Tuning(rows).recommendation
    assert recommendation["topics"] == 6
    assert recommendation["edge"] is None
    assert right["stability"] > 0.98
    assert too_many["stability"] < 0.98
    assert too_few["perplexity"] > 1.2 * right["perplexity"]
