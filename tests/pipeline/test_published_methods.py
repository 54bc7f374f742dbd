"""The papers' methods, chosen by their settings, through to the published tables."""

from pathlib import Path

import numpy as np
import pytest

import sparktopics
from sparktopics import InputError, stages
from sparktopics.config.sources import validate
from sparktopics.pipeline.preparing import prepared
from sparktopics.progress import Progress
from sparktopics.training import passes
from sparktopics.training.trainer import train

#: Pairs of a tale's name and a passage from it.
TALES = [line.split("\t") for line in (Path(__file__).parents[1] / "fixtures/tales.tsv").read_text().splitlines()]


@pytest.mark.parametrize("model", ["plsa", "lda", "lda-vb", "lda-gibbs"])
def test_three_folk_tales_are_sorted_without_error_for_ten_seeds(spark, model):
    names, texts = zip(*TALES, strict=True)
    frame = spark.createDataFrame(list(enumerate(texts)), ["doc_id", "content"])
    with prepared(frame, validate({"partitions": 1}), Progress()) as ready:
        bags = ready.corpus.vocabulary.encode(ready.analyser.analyse(list(texts))).bags
        assert bags.n_rows == 17
        for seed in range(10):
            topics = train(ready.corpus, 3, validate({"model": model, "seed": seed}), Progress()).topics
            top_topics = topics.mixtures(bags).first_indices
            assert len(set(top_topics)) == 3
            assert len(set(zip(names, top_topics, strict=True))) == 3


def test_a_few_labels_name_their_topics(themed_frame, tmp_path):
    labels = (
        "case doc_id when 'sky-3' then ' Astronomy ' when 'cars-0' then '汽车' when 'blank' then 'Void' else '' end"
    )
    labelled = themed_frame.selectExpr("*", f"{labels} as shelf")
    library = sparktopics.index(labelled, tmp_path, topics=6, label_column="shelf")
    topics = {row["doc_id"]: row["top_topic"] for row in library.documents.to_pylist()}
    named = {row["node_id"]: row["label"] for row in library.hierarchy.to_pylist() if row["label_source"] == "expert"}
    assert named == {topics["sky-40"]: "Astronomy", topics["cars-40"]: "汽车"}
    assert library.topics["label"][topics["sky-40"]].as_py() == "Astronomy"
    assert len({topics[f"{theme}-9"] for theme in ("sky", "food", "sport", "books", "cars", "health")}) == 6
    assert "'Void' has usable text" in library.manifest["warnings"][0]
    assert sparktopics.score(themed_frame.limit(1), library).count() == 1  # which has no labels


def test_more_labels_than_topics_are_refused(themed_frame, tmp_path):
    with pytest.raises(InputError, match="has 6 labels, but may have only 5"):
        sparktopics.index(themed_frame, tmp_path, topics=5, label_column="theme")


@pytest.mark.parametrize("model", ["lda-vb", "lda-gibbs"])
def test_every_method_at_once_is_stored_and_scores_alike(themed_frame, themed, tmp_path, monkeypatch, model):
    monkeypatch.setattr(passes, "ROUNDS_PER_CHECKPOINT", 6)
    library = sparktopics.index(
        themed_frame,
        tmp_path / "a, [b]",
        model=model,
        topics=6,
        clusters=6,
        levels=[2, 3],
        strays={"method": "zones"},
        clustering={"method": "zones", "treatment": "binary", "mutual_action": True},
        hierarchy={"method": "bag-of-topics"},
    )
    rows = {row["doc_id"]: row for row in library.documents.to_pylist()}
    placed = sparktopics.open_library(str(library.root)).model.place([row["text"] for row in themed]).to_pylist()
    for document, row in zip(themed, placed, strict=True):
        assert rows[document["doc_id"]] | {"typicality": row["typicality"]} == rows[document["doc_id"]] | row
    assert not list(tmp_path.glob("*/work/*"))
    assert np.bincount(library.hierarchy["level"]).tolist() == [2, 3, 6]
    parents = {node["node_id"]: node["parent_id"] for node in library.hierarchy.to_pylist()}
    for row in filter(lambda row: row["path"], placed):
        assert [parents[node] for node in row["path"]] == [None, *row["path"][:-1]]
        assert row["stray_score"] == pytest.approx(row["low_zone_share"], abs=0.03)
    measures = sparktopics.evaluate(library, themed_frame, "theme").rows
    own = [row for row in measures if row["grouping"].endswith("own model")]
    assert [(row["groups"], row["diagonal"]) for row in own] == [(2, 100), (3, 150)]


def test_zones_cluster_the_themes_above_the_low_zone(themed_frame, library):
    documents, _ = stages.cluster_documents(themed_frame, library.model, clusters=6, clustering={"method": "zones"})
    is_low = library.topics.to_pandas().set_index("topic_id")["zone"] == "low"
    rows = documents.toPandas().merge(library.table("documents", ["doc_id", "top_topic"]).to_pandas()).dropna()
    rows = rows[~is_low[rows["top_topic"]].to_numpy()]
    assert rows.groupby("cluster")["top_topic"].nunique().max() == 1
    assert rows["top_topic"].nunique() >= 3
