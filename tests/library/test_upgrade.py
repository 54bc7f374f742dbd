"""A library that a release stored opens, whole, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

import sparktopics
from sparktopics.library.upgrade import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"

pytestmark = pytest.mark.parametrize("number", range(1, FORMAT_VERSION + 1))


@pytest.fixture
def stored(number, tmp_path):
    return sparktopics.open_library(shutil.copytree(FIXTURES / f"format-{number}", tmp_path / "library"))


def test_its_tables_are_whole(stored):
    stored.check_whole()
    sizes = {name: len(stored.table(name)) for name in ("documents", "topics", "clusters", "hierarchy")}
    assert sizes == {"documents": 67, "topics": 6, "clusters": 6, "hierarchy": 9}


def test_its_manifest_lists_what_the_version_holds(stored, number):
    on_disk = {entry.name for entry in (stored.root / stored.version).children()}
    assert {*stored.metadata.folders, "manifest.json"} == on_disk
    assert (stored.report is not None) == (number >= 3)  # the fixtures leave the file out, for its size
    assert stored.metadata.format_version == number


def test_it_places_texts_as_it_did(stored, number):
    expected = json.loads((FIXTURES / f"format-{number}.json").read_text())
    for placed, then in zip(stored.model.place(list(expected)).to_pylist(), expected.values(), strict=True):
        assert {column: placed[column] for column in then} == pytest.approx(then, abs=1e-3)


def test_it_takes_a_new_version_and_can_be_rolled_back_to(spark, themed_file, stored):
    root = str(stored.root)
    grown = sparktopics.index(themed_file, root)
    assert grown.versions[0] == stored.version
    assert grown.topics["topic_id"] == stored.topics["topic_id"]

    restored, original = sparktopics.rollback(root).documents.sort_by("doc_id"), stored.documents.sort_by("doc_id")
    assert restored.to_pylist() == original.to_pylist()
    assert restored.schema.types == original.schema.types
    assert len(sparktopics.index(themed_file, root, refit="never").documents) == 307
