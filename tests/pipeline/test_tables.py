"""What a published version holds."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import THEMES, UNUSABLE

import sparktopics
from sparktopics import InputError

PLACED = ["topics", "top_topic", "cluster", "path", "low_zone_share", "stray_score", "is_stray", "stray_reason"]


@pytest.fixture(scope="module")
def rows(library):
    return {row["doc_id"]: row for row in library.documents.to_pylist()}


def test_every_document_has_a_row_and_what_does_not_apply_is_null(rows, themed):
    assert sorted(rows) == sorted(document["doc_id"] for document in themed)
    for name in [*UNUSABLE, "unknown"]:
        status, known_share = ("unknown_terms", 0) if name == "unknown" else ("empty", None)
        assert (rows[name]["status"], rows[name]["known_share"]) == (status, known_share)
        assert [rows[name][column] for column in PLACED[:5]] == [None] * 5
        assert [rows[name][column] for column in PLACED[6:]] == (
            [True, "too_short"] if name == "unknown" else [None] * 2
        )


def test_each_theme_has_its_own_topic_and_cluster_under_its_language(rows, themed):
    pairs = [(document, rows[document["doc_id"]]) for document in themed if document["theme"]]
    for column in ("top_topic", "cluster"):
        assert len({(d["theme"], row[column]) for d, row in pairs}) == len({row[column] for _, row in pairs}) == 6
    assert len({(d["language"], row["path"][0]) for d, row in pairs}) == 3
    assert all(d["language"] == row["language"] for d, row in pairs)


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
    assert (rows["stray"]["stray_reason"], rows["stray"]["cluster"]) == ("off_topic", rows["sky-0"]["cluster"])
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
        assert spark.read.parquet((folder / name).uri).count() == len(pq.read_table(str(folder / name))) > 0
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
        assert [placed[column] for column in PLACED[:5]] == [row[column] for column in PLACED[:5]]
        np.testing.assert_array_equal(model.transform([document["text"]])[0], weights)
        listed = {entry["topic_id"]: entry["weight"] for entry in row["topics"] or ()}
        np.testing.assert_array_equal(weights, [listed.get(k, 0 if listed else np.nan) for k in range(6)])


def test_transform_takes_no_texts_but_not_a_bare_string(library):
    assert (library.model.transform([]).shape, len(library.model.place([]))) == ((0, 6), 0)
    with pytest.raises(InputError, match="a list of texts"):
        library.model.transform("telescope")
