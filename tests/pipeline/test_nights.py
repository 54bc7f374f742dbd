"""One library, night after night."""

import json
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
from corpora import invented_documents
from nights import FIRST, events, replayed, rows

import sparktopics
from sparktopics import LibraryError, SettingsError, SparkTopicsError
from sparktopics.text import analyser
from sparktopics.training.checkpoint import CheckpointStore


def test_when_nothing_has_changed_nothing_is_published(run, first_night, root, night):
    assert (night(FIRST[::-1]).version, len(list((root / "versions").iterdir()))) == (first_night.version, 1)
    code, out, _ = run("index", root.parent / "export.parquet", "--library", root, "--json")
    assert (code, json.loads(out)["outcome"]) == (0, "unchanged")


def test_an_ordinary_night_touches_only_what_changed(first_night, night, configured):
    configured({"spark.sql.adaptive.enabled": "true", "spark.sql.codegen.wholeStage": "true"})  # Spark's defaults
    added, changed = FIRST[0] | {"doc_id": "new"}, FIRST[1] | {"text": FIRST[150]["text"]}
    library = night([added, changed, *FIRST[2:]])
    assert (library.manifest["work"], library.manifest["history"]) == ("update", [])
    rewritten = dict(library.manifest["model_checksums"].items() - first_night.manifest["model_checksums"].items())
    assert {name.partition("/")[0] for name in rewritten} == {"reference", "reference_vectors", "witnesses"}
    assert {row["doc_id"]: (row["change"], row["reason"]) for row in library.changes.to_pylist()} == {
        "new": ("upsert", "added"),
        "0-1": ("upsert", "content"),
        "0-0": ("delete", "deleted"),
    }
    before, after = rows(first_night), rows(library)
    assert all(after[row["doc_id"]] == before[row["doc_id"]] for row in FIRST[2:])
    assert (after["new"]["topics"], after["0-1"]["cluster"]) == (before["0-0"]["topics"], before["1-50"]["cluster"])
    assert sorted(library.clusters["size"].to_pylist()) == [99, 100, 100, 101]
    assert events(library) == []


def test_the_workers_place_a_large_night_as_the_driver_does_a_small_one(root, night, monkeypatch):
    more = invented_documents(themes=range(4), each=150)
    on_driver = night(more, refit="never")
    sparktopics.rollback(root)
    monkeypatch.setattr("sparktopics.incremental.diff._SAMPLE_DOCUMENTS", 1)
    assert rows(night(more, refit="never")) == rows(on_driver)


def test_changes_add_up_until_a_refit_which_keeps_every_id(first_night, night):
    more = invented_documents(themes=range(4), each=106)
    assert night([row for row in more if int(row["doc_id"][2:]) < 103]).manifest["work"] == "update"
    assert night(more, refit="never").manifest["work"] == "update"
    library = night(more[:-1])
    assert library.manifest["reasons"] == ["6.2% of the documents have changed since the last training"]
    assert set(library.topic_history["event"].to_pylist()) == {"continued"}
    before, after = rows(first_night), rows(library)
    assert all(after[name][column] == row[column] for name, row in before.items() for column in ("cluster", "path"))
    assert library.manifest["drift"]["touched"] == 0
    assert len(library.manifest["history"]) == 3
    assert library.manifest["converged"] is False


def test_themes_come_and_go_and_no_id_is_given_twice(first_night, root, night):
    ids = {theme: rows(first_night)[f"{theme}-0"]["top_topic"] for theme in range(4)}
    sparktopics.label(root, ids[1], "Second theme")
    replaced = night(invented_documents(themes=[1, 2, 3, 4], each=100), force=True)
    assert events(replaced) == [("new", 6), ("relabelled", ids[1]), ("retired", ids[0])]
    assert events(replaced, "cluster") == [("new", 4), ("retired", rows(first_night)["0-0"]["cluster"])]
    assert {name[0]: row["top_topic"] for name, row in rows(replaced).items()} == {"4": 6} | {
        str(t): ids[t] for t in (1, 2, 3)
    }
    assert replaced.topics["topic_id"].to_pylist() == sorted([ids[1], ids[2], ids[3], 6])
    assert replaced.model.transform([invented_documents([4], 1)[0]["text"]]).argmax() == 3
    assert sparktopics.evaluate(replaced, root.parent / "export.parquet", "theme").rows[1]["f"] == 1

    restored = sparktopics.rollback(root)
    assert (rows(restored), restored.manifest["restored"]) == (rows(first_night), first_night.version)
    crowded = night(invented_documents(themes=[0, 1, 2, 3, 5], each=100))
    (_, merged), (event, given) = events(crowded)[:2]
    assert (len(crowded.topics), events(crowded)[0][0], event, given > 6) == (4, "merged", "new", True)
    assert (rows(crowded)["5-0"]["top_topic"], merged in ids.values()) == (given, True)
    for library in (replaced, restored):
        assert "Second theme" in library.as_published("topics")["label"].to_pylist()

    for start in (first_night, replaced, restored):
        feed = [row.asDict() for row in sparktopics.changes(root, start.version).collect()]
        assert replayed(start, feed, crowded) == rows(crowded)
        assert len({change["doc_id"] for change in feed}) == len(feed)
    assert replayed(replaced, restored.changes.to_pylist(), restored) == rows(restored)


def test_a_few_similar_strays_call_for_a_refit_and_a_chosen_count_grows(first_night, night):
    base = night(FIRST, topics="auto", clusters="auto")
    library = night(FIRST + invented_documents(themes=[4], each=15))
    assert "a group of new strays shares the terms" in library.manifest["reasons"][-1]
    assert len(library.topics) == len(base.topics) + 1
    assert events(library) == [("new", rows(library)["4-0"]["top_topic"])]


def test_a_changed_setting_or_text_tool_does_what_it_implies(first_night, night, monkeypatch):
    library = night(FIRST, clusters=2)
    assert (library.manifest["work"], len(library.clusters), library.topics) == ("restage", 2, first_night.topics)
    with pytest.raises(
        SettingsError, match="never, but the model must be trained again: topics has changed from 4 to 5"
    ):
        night(FIRST, topics=5, refit="never")
    library = night(FIRST, topics=5)
    assert (library.manifest["work"], library.topics["topic_id"].to_pylist()[:4]) == ("refit", [0, 1, 2, 3])
    installed = analyser.version
    monkeypatch.setattr(analyser, "version", lambda tool: installed(tool) if tool == "pystemmer" else "99")
    assert not night(FIRST).is_new  # no term of this library is Chinese or Russian
    monkeypatch.setattr(analyser, "RULES_VERSION", 99)
    library = night(FIRST)
    assert (library.manifest["work"], "rules has changed" in library.manifest["reasons"][0]) == ("build", True)
    assert not night(FIRST).is_new


def test_a_changed_expert_label_is_a_changed_document(night):
    labelled = [row | {"shelf": "First" if row["doc_id"] in ("0-0", "0-1") else None} for row in FIRST]
    assert "First" in night(labelled, label_column="shelf").topics["label"].to_pylist()
    labelled[2]["shelf"] = "First"
    assert night(labelled).changes.to_pylist() == [{"doc_id": "0-2", "change": "upsert", "reason": "content"}]
    labelled[100]["shelf"] = "Second"
    assert "Second" in night(labelled).topics["label"].to_pylist()
    assert sorted(night(labelled, topics=2, levels="none").topics["label"].to_pylist()) == ["First", "Second"]


def test_a_label_shows_at_once_is_published_next_and_can_be_taken_back(run, first_night, root, night):
    assert run("label", root, 4, " [bold]Left\nhalf ")[0] == 0
    assert "[bold]Left half" in run("show", root)[1]
    assert "no topic or node 9" in run("label", root, 9, "x")[2]
    library = night(FIRST)
    node = library.as_published("hierarchy").to_pylist()[0]
    assert (node["label"], node["label_source"], node["needs_review"]) == ("[bold]Left half", "curated", False)
    assert (events(library, "node"), len(library.changes), night(FIRST).is_new) == ([("relabelled", 4)], 0, False)
    sparktopics.label(root, 4, "")
    assert night(FIRST).as_published("hierarchy") == first_night.as_published("hierarchy")
    assert len(list((root / "curation").iterdir())) == 2


def test_upkeep_on_a_hadoop_file_system(spark, run, first_night, root, night, tmp_path):
    spark.conf.set("fs.viewfs.mounttable.nights.link./data", tmp_path.as_uri())
    uri = "viewfs://nights/data/library"
    night(FIRST[1:])
    (root / "versions/000002-dead").mkdir()
    (root / "versions/000009-running").mkdir()
    assert run("rollback", uri, 1)[0] == 0
    assert [each["work"] for each in json.loads(run("versions", uri, "--json")[1])] == ["build", "update", "rollback"]
    with pytest.raises(LibraryError, match="no version before"):
        sparktopics.rollback(uri)
    assert [run("prune", uri, "--keep", keep)[0] for keep in (0, 1)] == [2, 0]
    assert sorted(folder.name[:6] for folder in (root / "versions").iterdir()) == ["000003", "000009"]
    assert run("changes", uri, "--since", 2, "--output", tmp_path / "feed")[0] == 0
    assert pq.read_table(tmp_path / "feed").to_pylist() == [{"doc_id": "0-0", "change": "upsert", "reason": "added"}]
    assert "a full reload is needed" in run("changes", uri, "--since", 1, "--output", tmp_path / "other")[2]
    assert np.isfinite(sparktopics.open_library(uri).model.transform([FIRST[0]["text"]])).all()


def test_a_checkpoint_serves_only_the_same_input_and_settings(root, night, monkeypatch):
    def fail(*_):
        raise OSError("disk full")

    monkeypatch.setattr(CheckpointStore, "is_due", lambda *_: True)
    with monkeypatch.context() as patch:
        patch.setattr("sparktopics.pipeline.fitting.take_survey", fail)
        with pytest.raises(SparkTopicsError, match="disk full"):
            night(FIRST, seed=1)
    saved = shutil.copytree(root, root.parent / "saved")
    for documents, seed, resumes in [
        (FIRST[::-1], 1, True),
        (FIRST, 2, False),
        ([*FIRST[1:], FIRST[2] | {"doc_id": "x"}], 1, False),
    ]:
        shutil.rmtree(root)
        shutil.copytree(saved, root)
        assert bool(night(documents, seed=seed).manifest["resumed_after"]) == resumes
        assert not list((root / "work").iterdir())
