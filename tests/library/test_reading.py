"""What Python programs do with a published library."""

from dataclasses import replace

import numpy as np
import pytest
from chispa import assert_df_equality

from sparktopics import InputError, LibraryError
from sparktopics.library.ldavis import ldavis_inputs


def test_tables_as_spark_frames(spark, library):
    for name in ("documents", "topics"):
        stored = spark.read.parquet(library.uri(name))
        assert_df_equality(library.frame(name), stored, ignore_row_order=True, ignore_nullable=True)
    with pytest.raises(LibraryError, match=r"no table 'topic'\. Did you mean topics\?"):
        library.frame("topic")


def test_similar_documents_match_numpy(library):
    rows = [row for row in library.documents.to_pylist() if row["topics"]]
    roots = {row["doc_id"]: np.zeros(6) for row in rows}
    for row in rows:
        for entry in row["topics"]:
            roots[row["doc_id"]][entry["topic_id"]] = entry["weight"] ** 0.5
    found = library.similar("sky-3", count=400).to_pylist()
    expected = {
        name: root @ roots["sky-3"] for name, root in roots.items() if name != "sky-3" and root @ roots["sky-3"]
    }
    assert {row["doc_id"]: row["similarity"] for row in found} == pytest.approx(expected, abs=1e-5)
    assert found == sorted(found, key=lambda row: (-row["similarity"], row["doc_id"]))


def test_similar_to_a_text_or_to_nothing(library):
    found = library.similar(text="футбол", count=3)["doc_id"].to_pylist()
    assert [name.split("-")[0] for name in found] == ["sport"] * 3
    assert len(library.similar("blank")) == 0
    assert len(library.similar(text="zyzzyva")) == 0
    with pytest.raises(InputError, match="no document 'absent'"):
        library.similar("absent")


def test_a_notebook_shows_words_as_text(library):
    model = library.model
    hostile = replace(model, vocabulary=replace(model.vocabulary, displays=["<img src=x>"] * len(model.vocabulary)))
    assert "&lt;img" in hostile._repr_html_()
    assert "<img" not in hostile._repr_html_()
    assert library._repr_html_().count("<tr>") == 7


def test_the_models_top_terms_are_the_tables(library):
    published = [terms[:3] for terms in library.topics["top_terms"].to_pylist()]
    assert [list(terms) for terms in library.model.top_terms(3).values()] == published


def test_pyldavis_inputs_are_valid_with_gaps_in_the_ids_and_a_dead_topic(library):
    model, ids = library.model, np.array([2, 3, 5, 6, 7, 9, 10, 11, 12], np.int32)
    counts = model.topics.counts
    topics = replace(model.topics, counts=counts.where(counts.indices != 4))
    inputs = ldavis_inputs(replace(model, topics=topics, ids=model.ids._replace(nodes=ids)))
    weights, mixtures, lengths = (inputs[name] for name in ("topic_term_dists", "doc_topic_dists", "doc_lengths"))
    assert weights.shape == (8, len(set(inputs["vocab"])))
    assert mixtures.shape[1] == len(weights)
    assert len(inputs["term_frequency"]) == weights.shape[1]
    assert weights.min() > 0
    assert lengths.min() > 0
    assert np.isfinite(inputs["mds"](weights)).all()
    np.testing.assert_allclose([*weights.sum(1), *mixtures.sum(1)], 1)
    rows = ids[:6] - inputs["start_index"]
    np.testing.assert_allclose(weights[rows], topics.weights().T, rtol=1e-4)
    np.testing.assert_allclose((lengths @ mixtures)[rows], topics.tokens, atol=0.01)
