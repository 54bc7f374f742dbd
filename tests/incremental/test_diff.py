"""An update finds the documents that were added, changed or deleted, and touches only those."""

import json

import numpy as np
import pytest
from corpora import invented_documents
from nights import FIRST, copy_library, events, rows

import sparktopics
from sparktopics.incremental import diff

STRAY_COLUMNS = ("stray_score", "is_stray", "stray_reason", "typicality")


def test_when_nothing_has_changed_nothing_is_published(run, first_night, root, night, tmp_path):
    assert night(FIRST[::-1]).version == first_night.version
    assert len(list((root / "versions").iterdir())) == 1
    repeated = run("index", tmp_path / "export.parquet", "--library", root, "--json")
    assert repeated.code == 0
    assert json.loads(repeated.out)["outcome"] == "unchanged"


def test_an_ordinary_night_touches_only_what_changed(first_night, night, configured):
    configured({"spark.sql.adaptive.enabled": "true", "spark.sql.codegen.wholeStage": "true"})  # Spark's defaults
    added = FIRST[0] | {"doc_id": "new"}
    changed = FIRST[1] | {"text": FIRST[150]["text"]}
    library = night([added, changed, *FIRST[2:]])
    assert library.manifest["work"] == "update"
    assert library.manifest["history"] == []
    rewritten = dict(library.manifest["model_checksums"].items() - first_night.manifest["model_checksums"].items())
    assert {name.partition("/")[0] for name in rewritten} == {"reference", "reference_vectors", "witnesses"}
    assert {row["doc_id"]: (row["change"], row["reason"]) for row in library.changes.to_pylist()} == {
        "new": ("upsert", "added"),
        "0-1": ("upsert", "content"),
        "0-0": ("delete", "deleted"),
    }
    before, after = rows(first_night), rows(library)
    assert all(after[row["doc_id"]] == before[row["doc_id"]] for row in FIRST[2:])
    assert after["new"]["topics"] == before["0-0"]["topics"]
    assert after["0-1"]["cluster"] == before["1-50"]["cluster"]
    assert sorted(library.clusters["size"].to_pylist()) == [99, 100, 100, 101]
    assert events(library) == []


def test_the_workers_place_a_large_night_as_the_driver_does_a_small_one(first_night, night, tmp_path, monkeypatch):
    on_driver = night(invented_documents(themes=range(4), each=150), refit="never")
    monkeypatch.setattr(diff, "DIFF", diff.DiffConstants(sample_documents=1))
    other_root = copy_library(first_night, tmp_path / "other")
    on_workers = sparktopics.index(tmp_path / "export.parquet", other_root, refit="never")
    assert rows(on_workers) == rows(on_driver)


def test_a_strays_flag_outlasts_small_edits_and_a_copy_gets_its_originals_row(night):
    rng = np.random.default_rng(0)
    words = sorted({word for row in FIRST for word in row["text"].split()})
    strays = [{"doc_id": f"stray-{n}", "text": " ".join(rng.choice(words, 60)), "theme": None} for n in range(8)]
    trained = night(FIRST + strays, refit="always")
    first = [rows(trained)[row["doc_id"]] for row in strays]
    assert all(row["is_stray"] for row in first)
    scored = trained.model.place([row["text"] for row in strays]).select(STRAY_COLUMNS).to_pylist()
    assert scored == [{name: row[name] for name in STRAY_COLUMNS} for row in first]

    # The copies come a night after three reference documents have gone, so placing them afresh would differ.
    originals = FIRST[100:103]
    copies = [row | {"doc_id": f"copy-{row['doc_id']}"} for row in originals]
    for added in ([], copies):
        strays = [row | {"text": row["text"].partition(" ")[2]} for row in strays]
        later = rows(night(FIRST[3:] + strays + added, refit="never"))
        for row in first:
            assert later[row["doc_id"]]["stray_score"] == pytest.approx(row["stray_score"], rel=0.1)
    for original, copy in zip(originals, copies, strict=True):
        assert later[copy["doc_id"]] == later[original["doc_id"]] | {"doc_id": copy["doc_id"]}
