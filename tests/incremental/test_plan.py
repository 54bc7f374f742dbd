"""How much work a changed setting, text tool or expert label calls for."""

import pytest
from nights import FIRST

from sparktopics import SettingsError
from sparktopics.text import analyser


def topic_labels(library):
    return library.topics["label"].to_pylist()


def test_another_number_of_clusters_keeps_the_topics(first_night, night):
    library = night(FIRST, clusters=2)
    assert library.manifest["work"] == "restage"
    assert len(library.clusters) == 2
    assert library.topics == first_night.topics


def test_another_number_of_topics_calls_for_a_refit_which_keeps_the_ids(night):
    library = night(FIRST, topics=5)
    assert library.manifest["work"] == "refit"
    assert library.topics["topic_id"].to_pylist()[:4] == [0, 1, 2, 3]


def test_a_setting_that_needs_training_is_refused_when_refit_is_never(night):
    message = "never, but the model must be trained again: topics has changed from 4 to 5"
    with pytest.raises(SettingsError, match=message):
        night(FIRST, topics=5, refit="never")


def test_only_a_text_tool_that_made_the_terms_calls_for_a_build_and_only_once(night, monkeypatch):
    installed = analyser.version
    monkeypatch.setattr(analyser, "version", lambda tool: installed(tool) if tool == "pystemmer" else "99")
    assert not night(FIRST).is_new  # no term of this library is Chinese or Russian
    monkeypatch.setattr(analyser, "RULES_VERSION", 99)
    library = night(FIRST)
    assert library.manifest["work"] == "build"
    assert "rules has changed" in library.manifest["reasons"][0]
    assert not night(FIRST).is_new


def test_a_changed_expert_label_is_a_changed_document(night):
    labelled = [row | {"shelf": "First" if row["doc_id"] in ("0-0", "0-1") else None} for row in FIRST]
    assert "First" in topic_labels(night(labelled, label_column="shelf"))
    labelled[2]["shelf"] = "First"
    assert night(labelled).changes.to_pylist() == [{"doc_id": "0-2", "change": "upsert", "reason": "content"}]
    labelled[100]["shelf"] = "Second"
    assert "Second" in topic_labels(night(labelled))
    assert sorted(topic_labels(night(labelled, topics=2, levels="none"))) == ["First", "Second"]
