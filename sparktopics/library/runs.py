"""The record that each run leaves in `runs/`.

In cluster mode a scheduler may never see the exit code, so this is where it finds how a run ended.
"""

import json
import os
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from sparktopics.errors import LibraryError, without_secrets
from sparktopics.library import layout
from sparktopics.library.encoding import json_bytes
from sparktopics.storage import atomic
from sparktopics.storage.location import Location

#: A run that has recorded no end after this long is taken for dead. Shorter lets `prune` delete its draft
#: sooner, at the risk of deleting that of a slow run.
LONGEST_RUN = timedelta(days=7)
#: A record of failure that is written beforehand, since on a full disk a file can still be renamed.
_SPARE = ".spare-run-record"
_SPARE_RECORD = {
    "version": None,
    "started": None,
    "outcome": "failed",
    "message": "The run could not write its own record. Is the disk full?",
}


class Run:
    """One attempt to bring the library `root` up to date."""

    def __init__(self, root: Location) -> None:
        self.root = root
        self.id = uuid.uuid4().hex[:12]
        self.started = datetime.now(UTC)
        self.version: str | None = None  # the one that it writes, or that it leaves standing
        self.has_published = False

    @property
    def _file(self) -> Location:
        """Its record's file. The newest run's sorts last, even within a second."""
        return self.root / layout.RUNS / f"{self.started:%Y-%m-%dT%H%M%S.%f}Z-{self.id}.json"

    def record(self, outcome: str, message: str | None = None) -> None:
        """Write or replace its record, with an `outcome` such as `running`. Raises OSError if the store fails."""
        record = {
            "version": self.version,
            "started": layout.timestamp(self.started),
            "outcome": outcome,
            "message": message and without_secrets(message),
            "host": socket.gethostname(),
            "process": os.getpid(),
        }
        atomic.replace(self._file, json_bytes(record))

    def record_success(self) -> None:
        """Record that it ended well, and leave a spare record for a later run. It raises nothing."""
        with suppress(OSError):
            self.record("published" if self.has_published else "unchanged")
            spare = self.root / _SPARE
            if spare.entry() is None and spare.can_rename:
                atomic.replace(spare, json_bytes(_SPARE_RECORD))

    def record_failure(self, error: BaseException) -> None:
        """Record that `error` ended it, if `root` is a library. It raises nothing, so that `error` is reported."""
        with suppress(Exception):
            if layout.is_library(self.root):
                try:
                    self.record(getattr(error, "outcome", "failed"), str(error) or type(error).__name__)
                except OSError:
                    (self.root / _SPARE).rename(self._file)


@contextmanager
def recorded_run(root: Location) -> Iterator[Run]:
    """Yield a run whose start and end are recorded, whatever ends it.

    A new library gets its first record with its draft. Raises LibraryError if the library cannot be written.
    """
    run = Run(root)
    try:
        try:
            if layout.is_library(root):
                run.record("running")
        except OSError as error:
            raise LibraryError(f"The library {root} cannot be written: {error}") from None
        yield run
    except BaseException as error:
        run.record_failure(error)
        raise
    run.record_success()


def has_published(root: Location, version: str) -> bool:
    """Whether the run that wrote `version` recorded that it published it."""
    return _run_record(root, version).get("outcome") == "published"


def may_be_running(root: Location, version: str) -> bool:
    """Whether the run that began the draft `version` may still be at work on it."""
    record = _run_record(root, version)
    if record.get("outcome") != "running":
        return False
    if datetime.now(UTC) - datetime.fromisoformat(record["started"]) > LONGEST_RUN:
        return False
    try:
        if record.get("host") == socket.gethostname():
            os.kill(record["process"], 0)  # sends nothing
    except ProcessLookupError:
        return False
    except PermissionError:  # it is another user's
        pass
    return True


def _run_record(root: Location, version: str) -> dict[str, Any]:
    """The record of the run that began `version`; empty if there is none."""
    ending = f"-{version.rpartition('-')[2]}.json"
    for entry in (root / layout.RUNS).listing():
        if entry.name.endswith(ending):
            with suppress(ValueError, FileNotFoundError):
                return json.loads((root / layout.RUNS / entry.name).read())
    return {}
