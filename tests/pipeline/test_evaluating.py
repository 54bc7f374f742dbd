"""The measures that `evaluate` gives."""

import numpy as np
import pytest
from corpora import themed_documents

import sparktopics
from sparktopics import InputError


def test_perplexity_and_npmi_of_an_unseen_document_match_numpy(spark, library):
    # One word, said 60 times, gives the same mixture from any half, so it does not matter which half is held out.
    truth = spark.createDataFrame([(1, "telescope " * 60, "x")], "doc_id int, text string, c string")
    measures = sparktopics.evaluate(library, truth, "c").rows[0]
    weights = library.model.topics.weights()[library.model.vocabulary.displays.index("telescope")]
    assert measures["unseen_perplexity"] == pytest.approx(1 / weights.max(), rel=0.01)
    assert measures["perplexity"] is None
    assert measures["npmi"] == -1


def test_repeating_the_unseen_documents_changes_no_measure(spark, library):
    fresh = [row for row in themed_documents(each=8, seed=1) if row["theme"]]
    repeated = [row | {"doc_id": f"{row['doc_id']}/{copy}"} for row in fresh for copy in range(3)]
    once = sparktopics.evaluate(library, spark.createDataFrame(fresh), "theme")
    thrice = sparktopics.evaluate(library, spark.createDataFrame(repeated), "theme")
    assert once.documents["unseen"] == 48
    assert once.rows[0]["f"] == 1
    for name in ("unseen_perplexity", "npmi"):
        assert once.rows[0][name] == pytest.approx(thrice.rows[0][name], rel=1e-12)


def test_perplexity_of_indexed_documents_is_the_papers_formula(library, themed, themed_file):
    model = library.model
    bags = model.vocabulary.encode(model.analyser.analyse([row["text"] for row in themed])).bags
    theta = model.topics.infer(bags).to_dense(6) + model.topics.alpha
    likelihoods = theta / theta.sum(1, keepdims=True) @ model.topics.weights().T
    expected = np.exp(-np.average(np.log(likelihoods), weights=bags.to_dense(len(model.vocabulary))))
    topics = sparktopics.evaluate(library, themed_file, "theme").rows[0]
    assert topics["perplexity"] == pytest.approx(expected, rel=1e-4)
    assert topics["npmi"] == pytest.approx(np.mean(library.topics["coherence"]))


def test_truth_without_text_is_looked_up_by_id(spark, library):
    truth = [("sky-0", 1.0), ("sky-1", 1.0), ("food-0", 2.0), ("blank", 2.0), ("food-1", np.nan), ("absent", 2.0)]
    found = sparktopics.evaluate(library, spark.createDataFrame(truth, "doc_id string, class double"), "class")
    assert found.documents == {"indexed": 5, "unseen": 0, "not_in_library": 1}
    assert found.tables[0].classes == ["1", "2"]
    measures = {(row["grouping"], row["against"]): row for row in found.rows}
    assert measures["clusters", "label"].items() >= {"precision": 1, "recall": 0.75, "perplexity": None}.items()
    with pytest.raises(InputError, match="No labelled id of the truth is in the library"):
        sparktopics.evaluate(library, spark.createDataFrame(truth[-1:], "doc_id string, class double"), "class")
