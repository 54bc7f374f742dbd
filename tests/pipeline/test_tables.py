"""What a published version holds."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import THEMES, UNUSABLE

import sparktopics
from sparktopics import InputError

#: The columns that a document has only if some of its terms are known.
PLACEMENT = ["topics", "top_topic", "cluster", "path", "low_zone_share"]


@pytest.fixture(scope="module")
def rows(library):
    return {row["doc_id"]: row for row in library.documents.to_pylist()}


def test_every_document_has_a_row(rows, themed):
    assert sorted(rows) == sorted(document["doc_id"] for document in themed)


@pytest.mark.parametrize("doc_id", UNUSABLE)
def test_a_document_with_no_terms_is_neither_placed_nor_judged(rows, doc_id):
    assert rows[doc_id]["status"] == "empty"
    for column in [*PLACEMENT, "known_share", "is_stray", "stray_reason"]:
        assert rows[doc_id][column] is None, column


def test_a_document_of_unknown_terms_is_a_stray_that_is_not_placed(rows):
    row = rows["unknown"]
    assert row["status"] == "unknown_terms"
    assert row["known_share"] == 0
    assert row["is_stray"] is True
    assert row["stray_reason"] == "too_short"
    for column in PLACEMENT:
        assert row[column] is None, column


def test_each_theme_has_its_own_topic_and_cluster_under_its_language(rows, themed):
    pairs = [(document, rows[document["doc_id"]]) for document in themed if document["theme"]]
    for column in ("top_topic", "cluster"):
        assert len({row[column] for _, row in pairs}) == 6
        assert len({(document["theme"], row[column]) for document, row in pairs}) == 6
    assert len({(document["language"], row["path"][0]) for document, row in pairs}) == 3
    assert all(document["language"] == row["language"] for document, row in pairs)


def test_topics_show_words_not_stems(library):
    topics = library.topics.to_pylist()
    shown = {term for topic in topics for term in topic["top_terms"]}
    assert {"telescope", "pastry", "библиотека", "болельщики", "发动机"} <= shown
    assert Counter(topic["language"] for topic in topics) == dict.fromkeys(THEMES, 2)
    assert sum(topic["prevalence"] for topic in topics) == pytest.approx(1)
    assert min(topic["coherence"] for topic in topics) > 0.5


def test_the_stray_stands_out_and_keeps_its_topics(rows):
    scored = [row for row in rows.values() if row["status"] == "ok"]
    assert max(scored, key=lambda row: row["stray_score"]) is rows["stray"]
    assert rows["stray"]["stray_reason"] == "off_topic"
    assert rows["stray"]["cluster"] == rows["sky-0"]["cluster"]
    assert sum(row["is_stray"] for row in scored) <= 0.02 * len(scored)


def test_sizes_count_the_documents(library, rows):
    clusters = Counter(row["cluster"] for row in rows.values() if row["path"])
    nodes = Counter(node for row in rows.values() for node in row["path"] or ())
    assert {row["cluster"]: row["size"] for row in library.clusters.to_pylist()} == clusters
    assert {row["node_id"]: row["size"] for row in library.hierarchy.to_pylist()} == nodes
    assert library.manifest["counts"].items() >= {"documents": 307, "ok": 301, "empty": 5, "unknown_terms": 1}.items()


def test_other_readers_open_every_table(spark, library):
    folder = library.root / library.version
    for name in ("documents", "topics", "clusters", "hierarchy", "model/terms"):
        count = len(pq.read_table(str(folder / name)))
        assert count > 0
        assert spark.read.parquet((folder / name).uri).count() == count
    weights = pq.read_table(str(folder / "model/terms"))["weights"]
    assert weights.type == pa.list_(pa.float32())
    np.testing.assert_allclose(np.sum(weights.to_pylist(), axis=0), np.ones(6), rtol=1e-5)


def test_a_text_has_one_mixture_however_it_is_scored(spark, library, rows, themed, themed_file):
    texts = [document["text"] for document in themed]
    model = sparktopics.open_library(str(library.root)).model
    scored = {row.doc_id: row.asDict(recursive=True) for row in sparktopics.score(themed_file, library).collect()}
    for document, placed, weights in zip(themed, model.place(texts).to_pylist(), model.transform(texts), strict=True):
        row = rows[document["doc_id"]]
        assert scored[row["doc_id"]] == placed | {"doc_id": row["doc_id"], "content_hash": row["content_hash"]}
        assert [placed[column] for column in PLACEMENT] == [row[column] for column in PLACEMENT]
        np.testing.assert_array_equal(model.transform([document["text"]])[0], weights)
        listed = {entry["topic_id"]: entry["weight"] for entry in row["topics"] or ()}
        np.testing.assert_array_equal(weights, [listed.get(k, 0 if listed else np.nan) for k in range(6)])


def test_transform_takes_no_texts_but_not_a_bare_string(library):
    assert library.model.transform([]).shape == (0, 6)
    assert len(library.model.place([])) == 0
    with pytest.raises(InputError, match="a list of texts"):
        library.model.transform("telescope")
