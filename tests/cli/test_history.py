"""The commands `label`, `versions`, `rollback`, `prune` and `changes`."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from nights import FIRST, copy_library, events

import sparktopics
from sparktopics import LibraryError


def test_a_label_shows_at_once_is_published_next_and_can_be_taken_back(run, first_night, root, night):
    assert run("label", root, 4, " [bold]Left\nhalf ").code == 0
    assert "[bold]Left half" in run("show", root).out
    assert "no topic or node 9" in run("label", root, 9, "x").err

    library = night(FIRST)
    node = library.as_published("hierarchy").to_pylist()[0]
    assert node["label"] == "[bold]Left half"
    assert node["label_source"] == "curated"
    assert node["needs_review"] is False
    assert events(library, "node") == [("relabelled", 4)]
    assert len(library.changes) == 0
    assert not night(FIRST).is_new

    sparktopics.label(root, 4, "")
    assert night(FIRST).as_published("hierarchy") == first_night.as_published("hierarchy")
    assert len(list((root / "curation").iterdir())) == 2


def test_upkeep_on_a_hadoop_file_system(spark, run, second_night, tmp_path):
    root = copy_library(second_night, tmp_path / "library")
    spark.conf.set("fs.viewfs.mounttable.nights.link./data", tmp_path.as_uri())
    uri = "viewfs://nights/data/library"
    (root / "versions/000002-dead").mkdir()
    (root / "versions/000009-running").mkdir()

    assert run("rollback", uri, 1).code == 0
    versions = json.loads(run("versions", uri, "--json").out)
    assert [version["work"] for version in versions] == ["build", "update", "rollback"]
    with pytest.raises(LibraryError, match="no version before"):
        sparktopics.rollback(uri)

    assert run("prune", uri, "--keep", 0).code == 2
    assert run("prune", uri, "--keep", 1).code == 0
    assert sorted(folder.name[:6] for folder in (root / "versions").iterdir()) == ["000003", "000009"]

    assert run("changes", uri, "--since", 2, "--output", tmp_path / "feed").code == 0
    assert pq.read_table(tmp_path / "feed").to_pylist() == [{"doc_id": "0-0", "change": "upsert", "reason": "added"}]
    assert "a full reload is needed" in run("changes", uri, "--since", 1, "--output", tmp_path / "other").err
    assert np.isfinite(sparktopics.open_library(uri).model.transform([FIRST[0]["text"]])).all()
