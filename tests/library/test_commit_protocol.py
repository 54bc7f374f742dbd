"""Every storage call of publishing and pruning, made to fail and made to wait, on three kinds of store.

The tables are ready-made, so no JVM is needed. Each version's are marked with the night that they stand for.
"""

import json
from contextlib import suppress
from functools import cache

import pyarrow as pa
import pytest
from stores import KINDS, Disk, MemoryLocation, Process

from sparktopics import Library, SparkTopicsError
from sparktopics.library import layout, maintenance
from sparktopics.library.encoding import parquet_bytes, parse_parquet
from sparktopics.library.manifest import Counts, DriftSums, IdCounters, Manifest, Resolved
from sparktopics.library.publishing import drafting
from sparktopics.library.recovery import recover
from sparktopics.library.runs import recorded_run
from sparktopics.library.versions import kept_commit, newest_commit

#: Fewer tables than a real version has: more would only repeat the same calls.
PATHS = ("documents/part-0.parquet", "documents/part-1.parquet")
MANIFEST = Manifest(
    contents=["documents"],
    counts=Counts(documents=2, terms=0, tokens=0, nonzeros=0),
    resolved=Resolved(topics=0, clusters=0, levels=[], partitions=1, min_df=1, max_df=1),
    id_counters=IdCounters(0, 0),
    drift=DriftSums(trained_on=2, fit=0, unknown_share=0),
    zoning="flat",
    reference_documents=0,
    converged=True,
    model_checksums={},
)


@pytest.fixture(autouse=True)
def in_one_thread(monkeypatch):
    """So that calls come in one order."""
    for module in ("files", "publishing"):
        monkeypatch.setattr(f"sparktopics.library.{module}.for_each_file", lambda call, items: [*map(call, items)])


@pytest.fixture(autouse=True)
def parsing_each_file_once(monkeypatch):
    """The same few files are read thousands of times. The calls to the store stay as they are."""
    monkeypatch.setattr("sparktopics.library.files.parse_parquet", cache(parse_parquet))


@cache
def table_of(night):
    return parquet_bytes(pa.table({"night": [night]}))


def night_of(library):
    first, second = library.as_published("documents")["night"].to_pylist()
    assert first == second
    return first


def publish(run, parent, night):
    with drafting(run, parent and parent.version) as draft:
        for path in PATHS:
            (draft.folder / path).write(table_of(night))
        draft.publish(MANIFEST)


def index(root, night):
    with recorded_run(root) as run:
        parent = recover(root)
        if not parent or night_of(Library(root, parent)) != night:
            publish(run, parent, night)


def roll_back(root, number):
    with recorded_run(root) as run:
        parent = recover(root)
        publish(run, parent, night_of(Library(root, kept_commit(root, parent, number))))


#: The nights that are published before, the command, and the night that is current after it.
COMMANDS = {
    "first version": ([], lambda root: index(root, "new"), "new"),
    "later version": (["a"], lambda root: index(root, "new"), "new"),
    "rollback": (["a", "b"], lambda root: roll_back(root, 1), "a"),
    "prune": (["a", "b", "c"], lambda root: maintenance.prune(root, 2), "c"),
    "version after a library with no log": (["a", "b"], lambda root: index(root, "new"), "new"),
}


def root_on(disk, process=None):
    return MemoryLocation(disk, process or Process(), "/lib")


class Scene:
    def __init__(self, kind, name):
        self.kind, (nights, self.command, self.new) = kind, COMMANDS[name]
        self.old, disk = nights[-1] if nights else None, Disk(kind)
        for night in nights:
            index(root_on(disk), night)
        self.files = {path: data for path, data in disk.files.items() if "no log" not in name or "/log/" not in path}
        self.command(root_on(self.fresh(), process := Process()))
        self.calls = process.calls

    def fresh(self):
        return Disk(self.kind, self.files)


def seen_on(disk):
    """The night that our readers see. Every listed version is whole, and so is any that CURRENT names."""
    root = root_on(disk)
    if not (commit := newest_commit(root)):
        assert "/lib/CURRENT" not in disk.files
        return None
    library = Library(root, commit)
    for version in library.versions:
        assert {disk.files[f"/lib/{version}/{path}"] for path in PATHS} <= set(
            map(table_of, ["a", "b", "c", "new", "x", "y"])
        )
    if "/lib/CURRENT" in disk.files:
        assert layout.read_current(root) in library.versions
    return night_of(library)


def assert_settled(disk, night):
    assert seen_on(disk) == night
    assert layout.read_current(root_on(disk)) == newest_commit(root_on(disk)).version


class Failing(Process):
    def __init__(self, at, fault):
        super().__init__()
        self.at, self.fault = at, fault

    def call(self, action):
        self.calls += 1
        if self.calls == self.at and self.fault == "reply lost":
            with suppress(OSError):
                action()
        if self.calls == self.at or (self.calls > self.at and self.fault in ("killed", "power cut")):
            raise OSError("the store failed")
        return action()


@pytest.mark.parametrize("fault", ["refused", "reply lost", "killed", "power cut"])
@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("kind", KINDS)
def test_after_any_call_fails_a_whole_version_stands_and_the_command_finishes(kind, name, fault, record_property):
    scene = Scene(kind, name)
    for at in range(1, scene.calls + 2):
        disk, has_finished = scene.fresh(), False
        with suppress(SparkTopicsError, OSError):
            scene.command(root_on(disk, Failing(at, fault)))
            has_finished = True
        if fault == "power cut":
            disk.cut_power()
        assert seen_on(disk) in ([scene.new] if has_finished else [scene.old, scene.new]), at
        scene.command(root_on(disk))
        assert_settled(disk, scene.new)
    record_property("cases", scene.calls)


class Stalling(Process):
    """Before one call, others get their turn. Before each, the version that CURRENT names is noted."""

    def __init__(self, disk, at, others):
        super().__init__()
        self.disk, self.at, self.others, self.named = disk, at, others, []

    def call(self, action):
        self.calls += 1
        if self.calls == self.at:
            self.others()
        if line := self.disk.files.get("/lib/CURRENT"):
            self.named.append(layout.version_number(line.decode().strip()))
        return action()


def drafts_on(disk):
    published = {json.loads(data)["version"] for path, data in disk.files.items() if path.startswith("/lib/log/0")}
    return {path for path in disk.files if "/versions/" in path and "/".join(path.split("/")[2:4]) not in published}


@pytest.mark.parametrize("meanwhile", ["prune", "two runs and a prune"])
@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("kind", KINDS)
def test_while_any_call_stalls_others_go_on_and_nothing_of_theirs_is_undone(kind, name, meanwhile, record_property):
    scene = Scene(kind, name)
    for at in range(1, scene.calls + 1):
        disk, records = scene.fresh(), {}

        def others(disk=disk, records=records):
            assert seen_on(disk) in (scene.old, scene.new)
            for night in ("x", "y") if meanwhile != "prune" else ():
                index(root_on(disk), night)
            if seen_on(disk):
                recover(root_on(disk))
                drafts = drafts_on(disk)
                maintenance.prune(root_on(disk), 4)
                assert drafts <= set(disk.files)
            records.update({path: data for path, data in disk.files.items() if path.startswith("/lib/log/0")})

        process, has_finished = Stalling(disk, at, others), False
        with suppress(SparkTopicsError):
            scene.command(root_on(disk, process))
            has_finished = True
        assert has_finished or meanwhile != "prune", at
        assert records.items() <= disk.files.items()
        assert process.named == sorted(process.named) or kind == "no rename", at
        assert drafts_on(disk) == set()
        assert seen_on(disk) in ("y", scene.new)
        assert_settled(disk, seen_on(disk))
        if name != "rollback" or Library(root_on(disk)).versions[0].startswith("versions/000001"):  # unless pruned
            scene.command(root_on(disk))
            assert_settled(disk, "y" if name == "prune" and meanwhile != "prune" else scene.new)
    record_property("cases", scene.calls)


@pytest.mark.parametrize("kind", KINDS)
def test_a_full_disk_leaves_no_draft_and_a_record_of_the_failure(kind):
    scene = Scene(kind, "later version")

    class Cramped(Disk):
        room = 0

        def put(self, path, data):
            is_renamed = any(data is each for each in self.files.values()) and not path.endswith(".parquet")
            if data and not is_renamed and sum(map(len, (self.files | {path: data}).values())) > self.room:
                raise OSError("No space left on device")
            super().put(path, data)

    outcomes = set()
    for spare in range(0 if kind != "no rename" else 600, 4_000, 25):
        disk = Cramped(kind, scene.files)
        disk.room = sum(map(len, scene.files.values())) + spare
        with suppress(SparkTopicsError, OSError):
            scene.command(root_on(disk))
        newest = json.loads(disk.files[max(path for path in disk.files if "/runs/" in path)])
        outcomes.add((newest["outcome"], seen_on(disk)))
        assert drafts_on(disk) == set() or any("-entered-" in path for path in disk.files)
    assert ("failed", "a") in outcomes
    assert ("published", "new") in outcomes
    assert ("published", "a") not in outcomes
