"""Words that one document has stay out of the report, and leave the library with it."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from nights import FIRST, copy_library, rows, write_export

import sparktopics
from sparktopics.incremental.drift_files import read_drift
from sparktopics.library.model_files import read_witnesses

WORDS = [f"lo{first}i{second}ant" for first in "bcdfg" for second in "klmn"]
SECRET = {"doc_id": "secret", "text": " ".join(WORDS * 9), "theme": None}


def files_with(library, words):
    """The names of the version's tables and other files that hold any of the words, however they are encoded."""
    names = []
    for path in filter(Path.is_file, Path(str(library.root), library.version).rglob("*")):
        text = str(pq.read_table(path).to_pydict()) if path.suffix == ".parquet" else path.read_text(errors="replace")
        if any(word in text for word in words):
            names.append(path.parent.name if path.stem.startswith("part") else path.name)
    return sorted(names)


@pytest.fixture(scope="module")
def with_secret(spark, tmp_path_factory):
    """A library in which five copies of the secret bring its words into the vocabulary, a topic and a cluster."""
    folder = tmp_path_factory.mktemp("secret")
    copies = [SECRET | {"doc_id": f"secret-{n}"} for n in range(5)]
    export = write_export(FIRST + copies, folder / "export.parquet")
    return sparktopics.index(export, folder / "library", topics=5, clusters=5, levels=2)


def test_the_report_leaves_out_terms_that_only_one_text_has(with_secret):
    found = files_with(with_secret, WORDS)
    assert {"topics", "hierarchy", "vocabulary"} <= set(found)
    assert "report.html" not in found


def test_a_strays_own_words_are_in_the_report_only_on_request(library, themed_file, tmp_path):
    assert files_with(library, ["glacier"]) == ["documents"]
    asked = sparktopics.index(themed_file, copy_library(library, tmp_path / "lib"), report={"min_df": 1})
    assert files_with(asked, ["glacier"]) == ["documents", "report.html"]


@pytest.mark.parametrize(("work", "settings"), [("update", {}), ("restage", {"clusters": 4}), ("refit", {"topics": 4})])
def test_a_deleted_texts_words_leave_the_next_version(with_secret, tmp_path, work, settings):
    export = write_export(FIRST, tmp_path / "export.parquet")
    library = sparktopics.index(export, copy_library(with_secret, tmp_path / "library"), **settings)
    assert library.manifest["work"] == work
    assert files_with(library, WORDS) == []
    paths = library.model.place([row["text"] for row in FIRST])["path"].to_pylist()
    published = rows(library)
    assert paths == [published[row["doc_id"]]["path"] for row in FIRST]
    assert library.manifest["counts"]["terms"] == len(with_secret.model.vocabulary) - len(WORDS)


def test_a_deleted_document_leaves_the_reference_set_the_witnesses_and_the_drift(first_night, night):
    added = night([*FIRST, SECRET])
    assert files_with(added, WORDS) == ["documents"]
    assert len(read_drift(added).new_strays.table) == 1
    library = night(FIRST[1:])
    assert files_with(library, WORDS) == []
    assert len(read_drift(library).new_strays.table) == 0
    before, after = first_night.model.reference, library.model.reference
    (gone,) = np.setdiff1d(before.text_keys, after.text_keys)
    deleted = first_night.model.infer(first_night.model.tokenise([FIRST[0]["text"]]))
    assert before.text_keys[before.neighbours(deleted).originals[0]] == gone
    assert np.array_equal(after.vectors.to_dense(399), before.vectors.to_dense(400)[:, before.text_keys != gone])
    assert gone not in read_witnesses(library.model_files).keys


def test_words_that_are_edited_out_leave_the_reference_set(first_night, night):
    displays = first_night.model.vocabulary.displays
    known = [word for word in FIRST[0]["text"].split() if word in displays]
    dropped = next(word for word in known if known.count(word) == 2)
    edited = FIRST[0] | {"text": FIRST[0]["text"].replace(dropped, "")}
    before = first_night.model.reference
    after = night([edited, *FIRST[1:]]).model.reference
    assert after.size == 400
    (position,) = np.flatnonzero(after.text_keys != before.text_keys)
    assert before.vectors.to_dense(400)[displays.index(dropped), position] > 0
    assert after.vectors.to_dense(400)[displays.index(dropped), position] == 0


def test_when_half_the_reference_set_has_gone_it_is_chosen_again(night):
    library = night(FIRST[::3], refit="never", force=True)
    assert library.manifest["work"] == "restage"
    assert library.model.reference.size == 134
