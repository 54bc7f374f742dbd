"""Creating a file only if it is absent."""

import errno
import os
import random
from contextlib import suppress

import pytest
from greenlet import getcurrent, greenlet
from stores import KINDS, Disk, MemoryLocation, Process

from sparktopics.storage import atomic
from sparktopics.storage.local import LocalLocation

PATH = "/log/1"
VALUES = {b"a", b"b", b"c"}


class YieldingProcess(Process):
    """Hands control back to the test before each call to the disk."""

    def call(self, action):
        getcurrent().parent.switch()
        return action()


def race(kind, seed):
    """Interleave a writer of each of VALUES at random. The writer of b"a" may die on the way.

    Returns what `create` told each writer that finished, and every content that the file had at any moment.
    """
    rng = random.Random(seed)
    disk = Disk(kind)
    results = {}
    contents = set()

    def write(value):
        with suppress(OSError):
            results[value] = atomic.create(MemoryLocation(disk, YieldingProcess(), PATH), value)

    writers = {value: greenlet(write) for value in sorted(VALUES)}
    may_die = rng.choice([None, b"a"])
    while alive := [value for value, writer in writers.items() if not writer.dead]:
        value = rng.choice(alive)
        for _ in range(rng.choice([1, 1, 2, 8])):
            if not writers[value].dead:
                writers[value].switch(value)
                contents.add(disk.files.get(PATH))
        if value == may_die and rng.random() < 0.3:
            writers.pop(may_die)
    return results, contents - {None}


@pytest.mark.parametrize("kind", KINDS)
def test_however_three_writers_interleave_or_die_one_wins_for_good(kind):
    winners = set()
    for seed in range(500):
        results, contents = race(kind, seed)
        assert len(contents) == 1
        (winner,) = contents
        assert results == {value: value == winner for value in results}
        assert {b"b", b"c"} <= set(results)
        winners.add(winner)
    assert winners == VALUES


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_is_created_once_on_a_local_disk_with_or_without_hard_links(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    file = LocalLocation.of(str(tmp_path)) / "log" / "1"
    assert atomic.create(file, b"first")
    assert not atomic.create(file, b"second")
    assert [path.read_bytes() for path in (tmp_path / "log").iterdir()] == [b"first"]
