"""`index` on the smallest inputs, on other file systems, and when a run fails."""

import shutil

import pytest
from nights import FIRST, copy_library, run_records

import sparktopics
from sparktopics import LibraryError, SettingsError, SparkTopicsError
from sparktopics.training.checkpoint import CheckpointStore


@pytest.fixture
def copy(library, tmp_path):
    return copy_library(library, tmp_path / "moved")


def fill_the_disk():
    raise OSError("disk full")


def test_twenty_documents_need_no_options(spark, themed, tmp_path):
    few = [(number, row["text"]) for number, row in enumerate(themed[:200:10])]
    library = sparktopics.index(spark.createDataFrame(few, "doc_id int, text string"), tmp_path)
    assert library.manifest["settings"]["topics"] == "auto"
    assert library.manifest["resolved"]["topics"] == 4
    assert library.manifest["resolved"]["levels"] == [2]
    topics = library.documents.sort_by("doc_id")["top_topic"].to_pylist()
    assert sorted(topics[first : first + 5] for first in range(0, 20, 5)) == [[k] * 5 for k in range(4)]
    assert str(library.documents["doc_id"].type) == "int32"


def test_one_document_of_given_tokens(spark, tmp_path):
    frame = spark.createDataFrame([(1, ["The", "42", "a b"])], "doc_id long, words array<string>")
    library = sparktopics.index(frame, tmp_path, tokens_column="words", model="plsa")
    assert library.topics["top_terms"].to_pylist() == [["42", "The", "a b"]]
    assert library.model.place([["The"], ["the"]])["status"].to_pylist() == ["ok", "unknown_terms"]
    with pytest.raises(SettingsError, match="trained on a tokens column"):
        sparktopics.score(frame, library, text_column="words")


def test_more_topics_than_identical_documents(spark, tmp_path):
    frame = spark.createDataFrame([(number, "same words") for number in range(3)], "doc_id int, text string")
    library = sparktopics.index(frame, tmp_path, topics=50, clusters=3)
    assert len(library.topics) == 50
    assert len(library.clusters) == 3
    assert library.topics.to_pylist()[-1].items() >= {"label": "(unused)", "top_terms": [], "coherence": None}.items()
    assert library.manifest["counts"]["strays"] == 0


def test_a_failed_run_leaves_the_published_version(library, copy, themed_file, before_stage):
    with before_stage("report", fill_the_disk), pytest.raises(SparkTopicsError, match="disk full"):
        sparktopics.index(themed_file, copy, refit="always")
    assert sparktopics.open_library(copy).version == library.version
    assert len(list((copy / "versions").iterdir())) == 1
    assert sorted(record["outcome"] for record in run_records(copy)) == ["failed", "published"]


def test_a_checkpoint_serves_only_the_same_input_and_settings(root, night, tmp_path, monkeypatch, before_stage):
    monkeypatch.setattr(CheckpointStore, "is_due", lambda *_: True)
    with before_stage("strays", fill_the_disk), pytest.raises(SparkTopicsError, match="disk full"):
        night(FIRST, seed=1)
    saved = shutil.copytree(root, tmp_path / "saved")
    for documents, seed, resumes in [
        (FIRST[::-1], 1, True),
        (FIRST, 2, False),
        ([*FIRST[1:], FIRST[2] | {"doc_id": "x"}], 1, False),
    ]:
        shutil.rmtree(root)
        shutil.copytree(saved, root)
        assert bool(night(documents, seed=seed).manifest["resumed_after"]) == resumes
        assert not list((root / "work").iterdir())


def test_a_damaged_or_newer_library_is_refused_by_name(library, copy):
    counts = copy / library.version / "model/counts/part-00000.parquet"
    counts.write_bytes(counts.read_bytes()[:-1])
    with pytest.raises(LibraryError, match=r"counts/part-00000\.parquet is damaged"):
        _ = sparktopics.open_library(copy).model
    (copy / library.version / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(LibraryError, match="has format 99"):
        sparktopics.open_library(copy)


def test_input_and_library_on_a_hadoop_file_system(spark, library, copy, themed_file):
    shutil.copy(themed_file, copy.parent / "input [1].parquet")
    spark.conf.set("fs.viewfs.mounttable.test.link./data", copy.parent.as_uri())
    second = sparktopics.index(
        "viewfs://test/data/input [1].parquet", "viewfs://test/data/moved", gate={"documents": 5}
    )
    assert second.versions == [library.version, second.version]
    assert second.topics == library.topics
    assert sparktopics.open_library(copy).version == second.version
