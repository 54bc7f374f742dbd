"""The `kills` command: killing runs at random moments, and checking that no library is damaged."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import psutil
import typer

import sparktopics
from benchmarks.harness import print_table
from sparktopics.library.layout import TABLES
from sparktopics.library.versions import newest_commit
from sparktopics.pipeline.startup import session_for_command
from sparktopics.storage.local import LocalLocation

#: The command, but with a line printed when it first writes: a kill before that would find the library untouched.
_ANNOUNCING_COMMAND = """
import sys
from sparktopics.cli import main
from sparktopics.pipeline import job
from sparktopics.training.checkpoint import CheckpointStore
is_due = CheckpointStore.is_due
CheckpointStore.is_due = lambda store, seconds: is_due(store, seconds / 15)  # as if the training were long
drafting = job.drafting
job.drafting = lambda *arguments: print("writing", flush=True) or drafting(*arguments)
main(sys.argv[1:])
"""
#: The share of the corpus in the export that brings about each kind of work. The last two follow the build.
_SHARES = {"build": 0.9, "update": 0.91, "refit": 1.0}


def kill_runs(
    corpus: Annotated[Path, typer.Argument(help="A small Parquet file with doc_id and text.")],
    kills: int = 30,
    seed: int = 0,
) -> None:
    """Kill first builds, ordinary nights and refits while they train or write. Exits with 1 if a library suffers."""
    documents = pd.read_parquet(corpus, columns=["doc_id", "text"]).sample(frac=1, random_state=0)
    rng = np.random.default_rng(seed)
    rows = []
    with tempfile.TemporaryDirectory() as scratch, session_for_command({}):
        library = Path(scratch, "library")
        for index, (work, share) in enumerate(_SHARES.items()):
            export = Path(scratch, f"{work}.parquet")
            documents[: round(share * len(documents))].to_parquet(export, index=False)
            parent = None if work == "build" else Path(scratch, "build")
            undisturbed = Path(scratch, work)
            _reset(undisturbed, parent)
            seconds = _run_index(export, undisturbed, kill_after=None)
            before = _read_everything(parent) if parent else None
            expected = _read_everything(undisturbed)

            counts = dict.fromkeys(("kills", "already published", "resumed", "damaged", "finished otherwise"), 0)
            for _ in range(index, kills, len(_SHARES)):
                _reset(library, parent)
                _run_index(export, library, kill_after=rng.uniform(0, seconds))
                after_kill = _read_everything(library)
                finished = sparktopics.index(export, library)
                counts["kills"] += 1
                counts["already published"] += after_kill == expected
                counts["resumed"] += finished.is_new and bool(finished.manifest.get("resumed_after"))
                counts["damaged"] += after_kill not in (before, expected)
                counts["finished otherwise"] += _read_everything(library) != expected
            rows.append({"work": sparktopics.open_library(undisturbed).manifest["work"], **counts})
    print_table(rows)
    sys.exit(any(row["damaged"] or row["finished otherwise"] for row in rows))


def _reset(library: Path, original: Path | None) -> None:
    """Remove `library`, and copy `original` there if one is given."""
    shutil.rmtree(library, ignore_errors=True)
    if original:
        shutil.copytree(original, library)


def _run_index(export: Path, library: Path, kill_after: float | None) -> float:
    """Run `index` to its end, or kill all its processes at once after `kill_after` seconds; return the seconds taken.

    Both count from when the run first writes to the library.
    """
    command = sys.executable, "-c", _ANNOUNCING_COMMAND, "index", str(export), "--library", str(library)
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        began = time.perf_counter()
        if kill_after is None:
            process.stdout.readline()
        else:
            time.sleep(kill_after)
            for each in (process, *process.children(recursive=True)):
                with suppress(ProcessLookupError):
                    os.kill(each.pid, signal.SIGKILL)
        return time.perf_counter() - began


def _read_everything(library: Path) -> list[object] | None:
    """Return every table, and the model with its checksums, in a form to compare; None if nothing is published."""
    if not newest_commit(LocalLocation.of(str(library))):
        return None
    opened = sparktopics.open_library(str(library))
    tables = (opened.table(name) for name in TABLES)
    ordered = [table.sort_by("doc_id") if "doc_id" in table.column_names else table for table in tables]
    return [len(opened.versions), opened.model.topics.alpha.tolist(), opened.manifest["model_checksums"], *ordered]
