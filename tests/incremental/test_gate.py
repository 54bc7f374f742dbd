"""Nights that must not be published, and nights like them that must."""

import json
import shutil

import numpy as np
import pytest
from corpora import invented_documents
from nights import FIRST, run_records, write_export

import sparktopics
from sparktopics import HeldBack
from sparktopics.incremental import gate
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.plan import Plan
from sparktopics.library.manifest import DriftSums

#: An error page. It is in the corpus's own words, so that it is no stray.
PAGE = " ".join(invented_documents([0], 101)[100]["text"].split()[:50])


def mostly_replaced(new_text):
    """The first night's documents, of which nine in ten have the text `new_text(position, text)`."""
    return [row | {"text": new_text(n, row["text"])} if n % 10 else row for n, row in enumerate(FIRST)]


def scrambled(row):
    return row | {"text": " ".join(word[::-1] + "x" for word in row["text"].split())}


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (FIRST[21:], "21 of 400 documents would be deleted"),
        ([row | {"text": None} for row in FIRST[:21]] + FIRST[21:], "21 more documents would be empty"),
        ([*map(scrambled, FIRST[:100]), *FIRST[100:]], "fit is far worse"),
    ],
    ids=["deleted", "emptied", "scrambled"],
)
def test_the_gate_holds_a_collapse_back(run, first_night, root, tmp_path, documents, message):
    held = run("index", write_export(documents, tmp_path / "export.parquet"), "--library", root, "--json")
    assert held.code == 3
    assert json.loads(held.out)["outcome"] == "held_back"
    assert message in held.err
    assert sparktopics.open_library(root).versions == [first_night.version]
    assert "held_back" in [record["outcome"] for record in run_records(root)]


def test_twenty_may_go_and_force_overrides_the_gate_once(night):
    assert night(FIRST[20:], refit="never").is_new
    assert "Forced past" in night(FIRST[50:], refit="never", force=True).manifest["warnings"][0]
    with pytest.raises(HeldBack):
        night(FIRST[80:])


def test_an_export_that_is_still_being_written_is_held_back(root, tmp_path, before_stage):
    export = tmp_path / "export"
    (export / "_temporary").mkdir(parents=True)
    write_export(FIRST[1:], export / "a.parquet")
    (export / "_SUCCESS").touch()
    with pytest.raises(HeldBack, match="_temporary shows"):
        sparktopics.index(export, root)

    (export / "_temporary").rmdir()
    sparktopics.index(export, root)
    (export / "_SUCCESS").unlink()
    with pytest.raises(HeldBack, match="had a _SUCCESS file"):
        sparktopics.index(export, root)

    (export / "_SUCCESS").touch()
    with (
        before_stage("write", lambda: shutil.copy(export / "a.parquet", export / "b.parquet")),
        pytest.raises(HeldBack, match="changed during the run"),
    ):
        sparktopics.index(export, root, gate={"documents": 5})  # a changed setting calls for a new version
    assert len(list((root / "versions").iterdir())) == 2


@pytest.mark.parametrize(
    ("new_text", "settings", "message"),
    [
        (lambda n, _: FIRST[n - n % 10]["text"], {"topics": 5}, "have become copies of others"),
        (lambda n, _: f"{PAGE[:90]} request q{n}x {PAGE[90:]}", {"seed": 1}, "a page or passage that others have"),
        (
            lambda n, _: f"{FIRST[(n - n % 10 + 100) % 400]['text']} by user{n}",
            {},
            "a page or passage that others have",
        ),
        (lambda _, text: f"{text[:140]} Subscribe to read on.", {"refit": "never"}, "lost most of their text"),
    ],
    ids=["copies", "error page", "near copies", "paywall"],
)
def test_texts_that_have_given_way_to_one_page_are_held_back_whatever_the_settings(night, new_text, settings, message):
    with pytest.raises(HeldBack, match=message):
        night(mostly_replaced(new_text), **settings)


def test_a_change_from_text_to_tokens_hides_no_error_page(night):
    tokens = [row | {"words": row["text"].split()} for row in mostly_replaced(lambda n, _: f"{PAGE} q{n}x")]
    with pytest.raises(HeldBack, match="90% of the documents are a page"):
        night(tokens, tokens_column="words")


def test_a_footer_on_every_text_is_published(night):
    library = night(mostly_replaced(lambda _, text: f"{text} {PAGE[:60]}"), refit="never")
    assert library.manifest["changes"]["content"] == 360


def test_a_changed_setting_leaves_the_check_of_the_fit_on(night, monkeypatch):
    monkeypatch.setattr(gate, "check_new_documents", lambda *_: [])  # which would object first
    words = np.random.default_rng(0).permutation(" ".join(row["text"] for row in FIRST).split()).reshape(400, -1)
    with pytest.raises(HeldBack, match="the new model's fit is far worse"):
        night([row | {"text": " ".join(salad)} for row, salad in zip(FIRST, words, strict=True)], topics=5)


@pytest.mark.parametrize(("changed", "is_held_back"), [("topics", False), ("clusters", True), ("gate", True)])
def test_only_a_setting_that_shapes_the_topics_can_excuse_a_worse_fit(changed, is_held_back):
    plan = Plan("refit", [], frozenset([changed]))
    drift = Drift(DriftSums(trained_on=400, fit=1.0, unknown_share=0))
    assert bool(gate.check_fit(0.0, drift, plan)) == is_held_back
