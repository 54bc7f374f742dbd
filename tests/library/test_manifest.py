import json
import shutil
from pathlib import Path

import pytest

from sparktopics import LibraryError, open_library
from sparktopics.errors import DamagedVersion
from sparktopics.library.manifest import read_manifest, write_manifest
from sparktopics.storage.local import LocalLocation

(VERSION,) = (Path(__file__).parents[1] / "fixtures/format-4/versions").iterdir()


def read_changed(folder, **changes):
    stored = json.loads((VERSION / "manifest.json").read_text()) | changes
    (folder / "manifest.json").write_text(json.dumps(stored))
    return read_manifest(LocalLocation(folder))


def test_the_record_keeps_every_stored_key(tmp_path):
    record, stored = read_manifest(LocalLocation(VERSION))
    write_manifest(LocalLocation(tmp_path), record)
    assert json.loads((tmp_path / "manifest.json").read_text()) == stored | {"contents": record.contents}


def test_a_value_of_the_wrong_type_is_named(tmp_path):
    with pytest.raises(
        DamagedVersion, match=r"manifest\.json is missing or damaged: Expected `int`.*id_counters\.node"
    ):
        read_changed(tmp_path, id_counters={"node": "many", "cluster": 6})


def test_lost_id_counters_are_not_taken_for_zero(tmp_path):
    with pytest.raises(DamagedVersion, match=r"missing required field `node`.*id_counters"):
        read_changed(tmp_path, id_counters={})


def test_a_newer_format_is_refused_whatever_its_keys(tmp_path):
    with pytest.raises(LibraryError, match=r"has format 99, .* Upgrade sparktopics"):
        read_changed(tmp_path, format_version=99, counts=None)


def test_keys_that_this_release_does_not_know_are_passed_over(tmp_path):
    root = shutil.copytree(VERSION.parents[1], tmp_path / "library")
    for file in (root / "log/000001.json", root / "versions" / VERSION.name / "manifest.json"):
        stored = json.loads(file.read_text())
        file.write_text(json.dumps(stored | {"other": 1, "id_counters": stored["id_counters"] | {"other": 1}}))
    library = open_library(root)
    assert library.commit.id_counters == library.metadata.id_counters
    assert library.manifest["other"] == 1
