"""Libraries that have lost a file, or a whole version."""

import json
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from nights import FIRST, copy_library, replayed, rows, run_records, write_export

import sparktopics
from sparktopics import LibraryError

FIXTURES = Path(__file__).parents[1] / "fixtures"
THIRD = [*FIRST[2:], FIRST[0] | {"doc_id": "new"}]


@pytest.fixture(scope="module")
def three_nights(second_night, tmp_path_factory):
    folder = tmp_path_factory.mktemp("third-night")
    export = write_export(THIRD, folder / "export.parquet")
    return sparktopics.index(export, copy_library(second_night, folder / "library"))


@pytest.fixture
def root(three_nights, tmp_path):
    return copy_library(three_nights, tmp_path / "library")


def largest_part(folder):
    return max(folder.glob("part-*"), key=lambda part: part.stat().st_size)


def delete_log(root):
    shutil.rmtree(root / "log")


def version_numbers(root):
    return [int(version[9:15]) for version in sparktopics.open_library(root).versions]


@pytest.mark.parametrize(
    ("content", "has_log"), [*product([None, "", "../elsewhere"], [True, False]), ("versions/000009-never", True)]
)
def test_a_lost_or_damaged_current_loses_nothing_and_is_repaired(three_nights, root, content, has_log):
    if content is None:
        (root / "CURRENT").unlink()
    else:
        (root / "CURRENT").write_text(content)
    if not has_log:
        delete_log(root)
    assert sparktopics.open_library(root).version == three_nights.version
    assert sparktopics.prune(root, 3) == []
    assert (root / "CURRENT").read_text() == f"{three_nights.version}\n"
    assert sorted(record.name for record in (root / "log").iterdir()) == [f"00000{n}.json" for n in (1, 2, 3)]


def test_the_night_after_current_went_back_goes_on_from_the_log(first_night, three_nights, root, night):
    (root / "CURRENT").write_text(first_night.version)
    assert night(THIRD).version == three_nights.version
    assert (root / "CURRENT").read_text() == f"{three_nights.version}\n"


def test_a_record_lists_every_file_with_its_size_and_rows(three_nights, root):
    folder = root / three_nights.version
    record = json.loads((root / "log/000003.json").read_text())
    found = (path for path in folder.rglob("*") if path.is_file() and path.name[0] not in "._")
    assert {each["path"]: (each["bytes"], each["rows"]) for each in record["files"]} == {
        str(path.relative_to(folder)): (
            path.stat().st_size,
            pq.read_metadata(path).num_rows if path.suffix == ".parquet" else None,
        )
        for path in found
    }


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_released_library_gains_its_log_on_its_next_write_even_with_no_current(tmp_path, name):
    root = shutil.copytree(FIXTURES / name, tmp_path / name)
    version = (root / "CURRENT").read_text()
    (root / "CURRENT").unlink()
    sparktopics.label(root, 0, "First")
    assert (root / "CURRENT").read_text() == version
    assert len(sparktopics.open_library(root).commit.files) > 10


HARMS = {
    "lost": lambda part: part.unlink(),
    "cut": lambda part: part.write_bytes(part.read_bytes()[:-9]),
    "doubled": lambda part: shutil.copy(part, part.with_name(f"{part.name} copy.parquet")),
}


@pytest.mark.parametrize("harm", HARMS)
def test_every_reader_refuses_a_damaged_table_by_name(run, three_nights, root, night, harm):
    part = largest_part(root / three_nights.version / "documents")
    HARMS[harm](part)
    library = sparktopics.open_library(root)
    for read in (
        lambda: library.table("documents"),
        lambda: library.parts("documents"),
        lambda: library.frame("documents"),
        lambda: library.uri("documents"),
        lambda: library.similar("new"),
        lambda: night(THIRD),
        lambda: sparktopics.prune(root, 1),
    ):
        with pytest.raises(LibraryError, match=f"documents is missing or damaged.*{part.name}"):
            read()
    shown = run("show", root)
    assert shown.code == 2
    assert part.name in shown.err


@pytest.mark.parametrize("harm", HARMS)
def test_damage_from_before_the_log_is_refused_and_is_not_recorded_as_the_truth(tmp_path, harm):
    root = shutil.copytree(FIXTURES / "format-1", tmp_path / "lib")
    folder = next(root.glob("versions/*/documents"))
    saved = shutil.copytree(folder, tmp_path / "saved")
    HARMS[harm](largest_part(folder))
    sparktopics.label(root, 0, "First")
    with pytest.raises(LibraryError, match="documents is missing or damaged"):
        sparktopics.open_library(root).table("documents")
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)
    assert len(sparktopics.open_library(root).documents) == 67


def test_rollback_mends_a_lost_part_with_a_feed_that_is_exact(three_nights, root, night):
    largest_part(root / three_nights.version / "documents").unlink()
    mended = sparktopics.rollback(root)
    assert rows(mended) == rows(three_nights.at(2))
    assert {row["doc_id"]: row["reason"] for row in mended.changes.to_pylist()} == {"0-1": "added", "new": "deleted"}
    assert replayed(three_nights, mended.changes.to_pylist(), mended) == rows(mended)
    assert set(rows(night(THIRD))) == set(rows(three_nights))


def test_rollback_mends_a_lost_version_and_asks_for_a_reload(three_nights, root):
    shutil.rmtree(root / three_nights.version)
    mended = sparktopics.rollback(root)
    assert rows(mended) == rows(three_nights.at(2))
    assert mended.manifest["id_counters"] == three_nights.manifest["id_counters"]
    with pytest.raises(LibraryError, match="a full reload is needed"):
        sparktopics.changes(root, 3)


def test_a_forced_run_writes_a_damaged_version_again_with_its_ids(three_nights, root, night):
    for table in ("documents", "hierarchy"):
        largest_part(root / three_nights.version / table).unlink()
    mended = night(THIRD, force=True)
    assert mended.topics["topic_id"] == three_nights.topics["topic_id"]
    assert set(rows(mended)) == set(rows(three_nights))
    assert mended.manifest["feed_is_complete"] is False


@pytest.mark.parametrize("has_log", [True, False])
def test_prune_keeps_what_lies_behind_a_missing_version(three_nights, root, has_log):
    shutil.rmtree(root / three_nights.versions[1])
    if not has_log:
        delete_log(root)
    assert sparktopics.prune(root, 2) == []
    assert version_numbers(root) == [1, 3]
    with pytest.raises(LibraryError, match="a full reload is needed"):
        sparktopics.changes(root, 1)
    assert sparktopics.prune(root, 1) == three_nights.versions[:1]


def test_a_damaged_version_does_not_count_as_kept(three_nights, root):
    largest_part(root / three_nights.versions[1] / "documents").unlink()
    assert sparktopics.prune(root, 2) == []


def test_prune_takes_the_drafts_of_dead_runs_only(root):
    dead = int(subprocess.check_output([sys.executable, "-c", "import os; print(os.getpid())"]))
    running = run_records(root)[-1] | {"outcome": "running"}
    records = {
        "here": {},
        "elsewhere": {"host": "another", "process": dead},
        "killed": {"process": dead},
        "forgotten": {"host": "another", "started": "2020-01-01T00:00:00Z"},
        "failed": {"outcome": "failed"},
    }
    for name, record in records.items():
        (root / f"versions/000002-{name}").mkdir()
        (root / f"runs/2020-{name}.json").write_text(json.dumps(running | record))
    assert sparktopics.prune(root, 3) == [f"versions/000002-{name}" for name in ("failed", "forgotten", "killed")]
