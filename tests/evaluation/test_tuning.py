import pytest
from corpora import corpus_of, planted, topics_of

from sparktopics.config.sources import validate
from sparktopics.evaluation.comparison import compare, likeness
from sparktopics.evaluation.results import Tuning


def tuning(*rows):
    names = "topics", "perplexity", "coherence", "stability", "f"
    return Tuning([{"model": "lda"} | dict(zip(names, row, strict=True)) for row in rows])


def test_the_recommendation_weighs_the_criteria_alike_and_knows_the_edges():
    # Scaled, the rows add up to 0 + 0 + 1, .8 + 1 + .5 and 1 + .5 + 0.
    found = tuning((5, 900, 0.1, 0.9, None), (10, 820, 0.3, 0.8, None), (20, 800, 0.2, 0.7, None)).as_json()
    assert found["recommendation"].items() >= {"topics": 10, "edge": None}.items()
    assert [best["edge"] for best in found["best"].values()] == ["highest", None, "lowest"]


def test_labels_decide_where_there_are_some_and_ties_go_to_fewer_topics():
    found = tuning((5, 900, 0.1, None, 0.7), (10, 820, 0.3, None, 0.7)).recommendation
    assert found == {"model": "lda", "topics": 5, "edge": "lowest", "by": ["f"]}


def test_likeness_pairs_topics_whatever_their_order():
    first = topics_of([[9, 0], [0, 2], [0, 2]])
    assert likeness(first, topics_of([[0, 1], [7, 0], [7, 0]])) == pytest.approx(1)
    assert likeness(first, topics_of([[0, 1], [7, 0], [0, 0]])) == pytest.approx((1 + 0.5**0.5) / 2)


def test_the_planted_number_of_topics_is_recommended(spark):
    with corpus_of(spark, planted(documents=600, topics=6)[0]) as corpus:
        rows = list(compare(corpus, ["plsa"], [3, 6, 15], 2, validate({})))
    assert Tuning(rows).recommendation.items() >= {"topics": 6, "edge": None}.items()
    assert rows[1]["stability"] > 0.98 > rows[2]["stability"]
    assert rows[0]["perplexity"] > 1.2 * rows[1]["perplexity"]
