from sparktopics.evaluation.results import Tuning


def row(topics, perplexity, coherence, stability=None, f=None):
    criteria = {"perplexity": perplexity, "coherence": coherence, "stability": stability, "f": f}
    return {"model": "lda", "topics": topics} | criteria


#: Scaled, the rows' criteria add up to 0 + 0 + 1, .8 + 1 + .5 and 1 + .5 + 0.
UNLABELLED = Tuning([row(5, 900, 0.1, 0.9), row(10, 820, 0.3, 0.8), row(20, 800, 0.2, 0.7)])


def test_the_recommendation_weighs_the_criteria_alike():
    recommendation = UNLABELLED.as_json()["recommendation"]
    assert recommendation["topics"] == 10
    assert recommendation["edge"] is None


def test_a_best_value_at_an_end_of_the_range_says_which():
    edges = {criterion: best["edge"] for criterion, best in UNLABELLED.as_json()["best"].items()}
    assert list(edges.items()) == [("perplexity", "highest"), ("coherence", None), ("stability", "lowest")]


def test_labels_decide_where_there_are_some_and_ties_go_to_fewer_topics():
    tuning = Tuning([row(5, 900, 0.1, f=0.7), row(10, 820, 0.3, f=0.7)])
    assert tuning.recommendation == {"model": "lda", "topics": 5, "edge": "lowest", "by": ["f"]}
