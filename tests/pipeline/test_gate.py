"""Nights that must not be published, and nights like them that must."""

import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import invented_documents
from nights import FIRST

import sparktopics
from sparktopics import HeldBack
from sparktopics.incremental import gate
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.drift_files import write_drift
from sparktopics.incremental.plan import Plan

#: In the corpus's own words, so that it is no stray.
PAGE = " ".join(invented_documents([0], 101)[100]["text"].split()[:50])


def mostly(text_of):
    """Nine in ten documents get another text."""
    return [row | {"text": text_of(n, row["text"])} if n % 10 else row for n, row in enumerate(FIRST)]


def scrambled(row):
    return row | {"text": " ".join(word[::-1] + "x" for word in row["text"].split())}


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (FIRST[21:], "21 of 400 documents would be deleted"),
        ([row | {"text": None} for row in FIRST[:21]] + FIRST[21:], "21 more documents would be empty"),
        ([*map(scrambled, FIRST[:100]), *FIRST[100:]], "fit is far worse"),
    ],
)
def test_the_gate_holds_a_collapse_back(run, first_night, root, documents, message):
    pq.write_table(pa.Table.from_pylist(documents), export := root.parent / "export.parquet")
    code, out, err = run("index", export, "--library", root, "--json")
    assert (code, json.loads(out)["outcome"], message in err) == (3, "held_back", True)
    assert sparktopics.open_library(root).versions == [first_night.version]
    assert "held_back" in [json.loads(record.read_text())["outcome"] for record in (root / "runs").iterdir()]


def test_twenty_may_go_and_force_overrides_the_gate_once(night):
    assert night(FIRST[20:], refit="never").is_new
    assert "Forced past" in night(FIRST[50:], refit="never", force=True).manifest["warnings"][0]
    with pytest.raises(HeldBack):
        night(FIRST[80:])


def test_an_export_that_is_still_being_written_is_held_back(spark, root, tmp_path, monkeypatch):
    (export := tmp_path / "export").mkdir()
    pq.write_table(pa.Table.from_pylist(FIRST[1:]), export / "a.parquet")
    (export / "_SUCCESS").touch()
    (export / "_temporary").mkdir()
    with pytest.raises(HeldBack, match="_temporary shows"):
        sparktopics.index(export, root)
    (export / "_temporary").rmdir()
    sparktopics.index(export, root)
    (export / "_SUCCESS").unlink()
    with pytest.raises(HeldBack, match="had a _SUCCESS file"):
        sparktopics.index(export, root)

    def late_file(*arguments):
        shutil.copy(export / "a.parquet", export / "b.parquet")
        return write_drift(*arguments)

    (export / "_SUCCESS").touch()
    monkeypatch.setattr("sparktopics.pipeline.updating.write_drift", late_file)
    with pytest.raises(HeldBack, match="changed during the run"):
        sparktopics.index(export, root, gate={"documents": 5})
    assert len(list((root / "versions").iterdir())) == 2


@pytest.mark.parametrize(
    ("text_of", "settings", "message"),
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
def test_texts_that_have_given_way_to_one_page_are_held_back_whatever_the_settings(night, text_of, settings, message):
    with pytest.raises(HeldBack, match=message):
        night(mostly(text_of), **settings)


def test_a_change_from_text_to_tokens_hides_no_error_page(night):
    tokens = [row | {"words": row["text"].split()} for row in mostly(lambda n, _: f"{PAGE} q{n}x")]
    with pytest.raises(HeldBack, match="90% of the documents are a page"):
        night(tokens, tokens_column="words")


def test_a_footer_on_every_text_is_published(night):
    assert night(mostly(lambda _, text: f"{text} {PAGE[:60]}"), refit="never").manifest["changes"]["content"] == 360


def test_a_changed_setting_leaves_the_check_of_the_fit_on(night, monkeypatch):
    monkeypatch.setattr(gate, "of_arrivals", lambda *_: [])  # which would object first
    words = np.random.default_rng(0).permutation(" ".join(row["text"] for row in FIRST).split()).reshape(400, -1)
    with pytest.raises(HeldBack, match="the new model's fit is far worse"):
        night([row | {"text": " ".join(salad)} for row, salad in zip(FIRST, words, strict=True)], topics=5)


@pytest.mark.parametrize(("changed", "is_held_back"), [("topics", False), ("clusters", True), ("gate", True)])
def test_only_a_setting_that_shapes_the_topics_can_excuse_a_worse_fit(changed, is_held_back):
    plan = Plan("refit", [], frozenset([changed]))
    assert bool(gate.of_fit(0.0, Drift(400, fit=1.0, unknown_share=0), plan)) == is_held_back
