"""Whole runs on text as it arrives, and at the limits."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from corpora import THEMES, UNUSABLE, invented_documents

import sparktopics
from sparktopics import InputError, LibraryError, SparkTopicsError
from sparktopics.corpus import columns, tokenising
from sparktopics.pipeline import preflight
from sparktopics.storage.hadoop import locate
from sparktopics.topics import em

PAGE = """<html><head><style>body {{font-family: serif}}</style><script>window.track("visit")</script></head>
<body><div class="article">{}&nbsp;<a href="https://example.org/archive?page=2">www.example.org</a></div></body></html>"""
GERMAN = ("Stern Sterne Planet Planeten Fernrohr Komet", "Kuchen Mehl Ofen Öfen Zucker Teig")


def to_dataframe(spark, texts):
    return spark.createDataFrame(list(enumerate(texts)), "doc_id int, text string")


def test_german_web_pages_with_a_stop_list_from_windows(spark, tmp_path):
    rng = np.random.default_rng(0)
    bodies = [" und der ".join(rng.choice(GERMAN[n % 2].split(), 20)) + " ist nicht für Sie" for n in range(60)]
    pages = [PAGE.replace("window.", "var it = that; " * 500).format(body.replace("Ö", "&Ouml;")) for body in bodies]
    (tmp_path / "stop.txt").write_bytes("\ufeff# too common\r\nKOMETEN\r\nZucker, Teig".encode())
    library = sparktopics.index(
        to_dataframe(spark, pages), tmp_path / "lib", topics=2, stop_words=tmp_path / "stop.txt"
    )
    assert sorted(library.model.vocabulary.terms) == ["fernrohr", "kuch", "mehl", "ofen", "planet", "stern"]
    assert set(library.documents["language"].to_pylist()) == {"de"}

    (tmp_path / "stop.txt").unlink()
    assert not sparktopics.index(to_dataframe(spark, pages), tmp_path / "lib").is_new
    opened = sparktopics.open_library(tmp_path / "lib")
    english = "This is what they have been saying about the weather, and it was not for us."
    assert opened.model.place([english])["stray_reason"].to_pylist() == ["other_language"]
    assert opened.model.place(["Komet und Teig", "Planeten"])["status"].to_pylist() == ["empty", "ok"]


def test_a_book_among_abstracts_and_whole_partitions_of_nothing(spark, tmp_path):
    sky, food = THEMES["en"]["sky"], THEMES["en"]["food"]
    book = " ".join(np.random.default_rng(0).choice(food.split(), 3_200_000))
    texts = [book, *(f"{theme} {n}" for n in range(8) for theme in (sky, food)), *list(UNUSABLE.values()) * 10]
    library = sparktopics.index(to_dataframe(spark, texts), tmp_path, topics=2, partitions=16)
    rows = library.documents.sort_by("doc_id").to_pylist()
    book_row, sky_row, food_row = rows[:3]
    assert len(book) > 20e6
    assert book_row["token_count"] == 3_200_000
    assert book_row["topics"][0]["weight"] > 0.99
    assert book_row["top_topic"] == food_row["top_topic"]
    assert book_row["top_topic"] != sky_row["top_topic"]
    assert {row["status"] for row in rows[17:]} == {"empty"}
    assert {row["topics"] for row in rows[17:]} == {None}


def test_batches_of_books_are_cut_by_size():
    batch = pa.record_batch({"content": ["x" * 4_000_000] * 11})
    assert [len(part) for part in tokenising.split_large_batches([batch, batch[:0], batch[:2]])] == [5, 5, 1, 2]


def test_input_past_a_limit_is_refused_by_name(spark, library, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "MAX_DOCUMENT_BYTES", 1_000)
    frame = to_dataframe(spark, ["short", "я" * 600])
    with pytest.raises(InputError, match=r"^A document may have 1,000 bytes, but '1' has 1,200\. Split it\.$"):
        sparktopics.index(frame, tmp_path / "lib")
    with pytest.raises(InputError, match="may have 1,000 bytes"):
        sparktopics.score(frame, library)
    tokens = spark.createDataFrame([(1, ["x" * 1001])], "doc_id int, words array<string>")
    with pytest.raises(InputError, match=r"^A token may have 1,000 characters, but 'x+'\.\.\. has 1,001\.$"):
        sparktopics.index(tokens, tmp_path / "lib", tokens_column="words")
    assert not (tmp_path / "lib").exists()


def test_a_library_that_cannot_be_written_or_shared_is_refused_before_any_text_is_read(spark, tmp_path, monkeypatch):
    unreadable = spark.range(1).selectExpr("id as doc_id", "cast(raise_error('was read') as string) as text")
    (tmp_path / "file").touch()
    with pytest.raises(LibraryError, match="cannot be written, so name another with --library"):
        sparktopics.index(unreadable, tmp_path / "file/lib")
    monkeypatch.setattr(preflight, "is_local", lambda _: False)
    with pytest.raises(SparkTopicsError, match="was read"):
        sparktopics.index(unreadable, tmp_path / "lib")
    monkeypatch.setattr(type(locate(spark, "x")), "write", lambda *_: None)  # as on a disk of the driver's own
    with pytest.raises(LibraryError, match=r"executors cannot reach the library .* --library"):
        sparktopics.index(unreadable, tmp_path / "lib")


def test_a_round_that_is_not_finite_publishes_nothing(themed_file, spark, tmp_path, monkeypatch):
    monkeypatch.setattr(em, "maximise", lambda topics, _: replace(topics, alpha=topics.alpha * np.float32("nan")))
    with pytest.raises(SparkTopicsError, match="Round 1 gave values that are not finite"):
        sparktopics.index(themed_file, tmp_path)
    assert not (tmp_path / "CURRENT").exists()


def test_one_known_term_in_five_hundred_is_no_confident_guess(library):
    unknown = " ".join(row["text"] for row in invented_documents([0], each=1, length=499))
    (row,) = library.model.place([f"telescope {unknown}"]).to_pylist()
    assert row["known_share"] == pytest.approx(0.002)
    assert row["is_stray"] is True
