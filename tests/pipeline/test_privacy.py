"""Words that one document has stay out of the report, and leave the library with it."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from nights import FIRST, rows

import sparktopics
from sparktopics.incremental.drift_files import read_drift
from sparktopics.library.model_files import read_witnesses

WORDS = [f"lo{first}i{second}ant" for first in "bcdfg" for second in "klmn"]
SECRET = {"doc_id": "secret", "text": " ".join(WORDS * 9), "theme": None}


def files_with(library, words):
    """The version's files that hold any of the words, however they are encoded."""

    def text_of(path):
        return str(pq.read_table(path).to_pydict()) if path.suffix == ".parquet" else path.read_text(errors="replace")

    files = (path for path in Path(str(library.root), library.version).rglob("*") if path.is_file())
    return sorted(
        path.parent.name if path.stem.startswith("part") else path.name
        for path in files
        if any(map(text_of(path).__contains__, words))
    )


@pytest.fixture(scope="module")
def with_secret(spark, tmp_path_factory):
    """Five copies bring its words into the vocabulary, and give them a topic and a cluster."""
    folder, copies = tmp_path_factory.mktemp("secret"), [SECRET | {"doc_id": f"secret-{n}"} for n in range(5)]
    pq.write_table(pa.Table.from_pylist(FIRST + copies), folder / "export.parquet")
    return sparktopics.index(folder / "export.parquet", folder / "library", topics=5, clusters=5, levels=2)


def test_the_report_leaves_out_terms_that_only_one_text_has(with_secret):
    assert {"topics", "hierarchy", "vocabulary"} <= set(files_with(with_secret, WORDS))
    assert "report.html" not in files_with(with_secret, WORDS)


def test_a_strays_own_words_are_in_the_report_only_on_request(library, themed_file, tmp_path):
    assert files_with(library, ["glacier"]) == ["documents"]
    asked = sparktopics.index(themed_file, shutil.copytree(str(library.root), tmp_path / "lib"), report={"min_df": 1})
    assert files_with(asked, ["glacier"]) == ["documents", "report.html"]


@pytest.mark.parametrize(("work", "settings"), [("update", {}), ("restage", {"clusters": 4}), ("refit", {"topics": 4})])
def test_a_deleted_texts_words_leave_the_next_version(with_secret, root, night, work, settings):
    shutil.rmtree(root)
    shutil.copytree(str(with_secret.root), root)
    library = night(FIRST, **settings)
    assert library.manifest["work"] == work
    assert files_with(library, WORDS) == []
    placed = library.model.place([row["text"] for row in FIRST])["path"].to_pylist()
    published = rows(library)
    assert placed == [published[row["doc_id"]]["path"] for row in FIRST]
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
    own = first_night.model.infer(first_night.model.tokens_of([FIRST[0]["text"]]))
    assert before.text_keys[before.neighbours(own).originals[0]] == gone
    assert np.array_equal(after.vectors.to_dense(399), before.vectors.to_dense(400)[:, before.text_keys != gone])
    assert gone not in read_witnesses(library).keys


def test_words_that_are_edited_out_leave_the_reference_set(first_night, night):
    known = [word for word in FIRST[0]["text"].split() if word in first_night.model.vocabulary.displays]
    dropped = next(word for word in known if known.count(word) == 2)
    edited = FIRST[0] | {"text": FIRST[0]["text"].replace(dropped, "")}
    library, term = night([edited, *FIRST[1:]]), first_night.model.vocabulary.displays.index(dropped)
    assert library.model.reference.size == 400
    (place,) = np.flatnonzero(library.model.reference.text_keys != first_night.model.reference.text_keys)
    assert [each.model.reference.vectors.to_dense(400)[term, place] > 0 for each in (first_night, library)] == [
        True,
        False,
    ]


def test_when_half_the_reference_set_has_gone_it_is_chosen_again(night):
    library = night(FIRST[::3], refit="never", force=True)
    assert library.manifest["work"] == "restage"
    assert library.model.reference.size == 134
