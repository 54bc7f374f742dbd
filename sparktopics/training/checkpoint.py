"""The files of a training's checkpoint, from which a run that was killed goes on.

`checkpoint.npz` holds the rounds' records and the last two sets of topics. If the documents keep a state, that is in a
folder beside it, which it names. `checkpoint.npz` is replaced last and atomically, so it never names half a folder.
"""

import io
import json
import time
import uuid
import zipfile
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import SparkSession

from sparktopics.corpus.stateful import StatefulCorpus
from sparktopics.kernels.csr import CSR, Floats
from sparktopics.progress import Round
from sparktopics.storage import atomic
from sparktopics.storage.location import Location, is_hidden
from sparktopics.topics.model import Topics
from sparktopics.training.state import EMState

_FILE_NAME = "checkpoint.npz"


@dataclass(frozen=True)
class CheckpointConstants:
    """How often a training is saved. Raising any of these spends less time on saving, and loses more in a crash."""

    #: The shortest time between two checkpoints.
    min_seconds: float = 3.0
    #: The documents' state is far larger than the topics, so with it that time is this many times as long.
    stateful_factor: int = 10
    #: Saving also waits until this many times as long has passed as the last save took.
    wait_per_save_time: int = 20


CHECKPOINTS = CheckpointConstants()


class SavedTopics(NamedTuple):
    """The parts of a `Topics` that a round changes."""

    counts: CSR
    alpha: Floats

    def applied_to(self, topics: Topics) -> Topics:
        """Return `topics` with the saved counts and alpha."""
        return replace(topics, counts=self.counts, alpha=self.alpha)


class Checkpoint(NamedTuple):
    """A training as it was after some round.

    Attributes:
        history: The record of every round up to that one.
        previous: The topics before that round.
        latest: The topics after it.
        state_folder: The name of the folder with the documents' state; empty if they keep none.
    """

    history: list[Round]
    previous: SavedTopics
    latest: SavedTopics
    state_folder: str


class CheckpointStore:
    """A folder that holds the latest checkpoint of one training.

    The folder must be for one input, one set of settings and one parent version, and every executor must be able to
    reach it. The caller removes it. Spark's own checkpoints are not used, since they would need a folder to be set on
    the user's session.
    """

    def __init__(self, spark: SparkSession, folder: Location) -> None:
        self._spark = spark
        self._folder = folder
        self._last_written_at = time.perf_counter()
        self._last_write_seconds = 0.0
        self._last_state_folder = ""  # the one that this object wrote, and so may remove

    def __truediv__(self, name: str) -> "CheckpointStore":
        """Return a store in the subfolder `name`, for another training of the same run."""
        return CheckpointStore(self._spark, self._folder / name)

    def is_due(self, min_seconds: float) -> bool:
        """Return whether `min_seconds` have passed since the last write, and enough to make up for what that cost."""
        wait = max(min_seconds, CHECKPOINTS.wait_per_save_time * self._last_write_seconds)
        return time.perf_counter() - self._last_written_at >= wait

    def write(self, state: EMState, documents: StatefulCorpus | None = None) -> str:
        """Replace the checkpoint.

        Args:
            state: The training after a round.
            documents: The documents, if they keep a state.

        Returns:
            The name of the folder with the documents' state, for `restore`; empty if they keep none.
        """
        began = time.perf_counter()
        state_folder = ""
        if documents is not None:
            state_folder = uuid.uuid4().hex
            documents.save(self._spark, self._folder / state_folder)
        header = json.dumps([list(map(astuple, state.history)), state_folder, self._file_sizes(state_folder)])
        file = io.BytesIO()
        np.savez(file, header, *_to_arrays(state.previous), *_to_arrays(state.topics))
        atomic.replace(self._folder / _FILE_NAME, file.getvalue())
        if self._last_state_folder:
            (self._folder / self._last_state_folder).remove_folder()
        self._last_state_folder = state_folder
        self._last_written_at = time.perf_counter()
        self._last_write_seconds = self._last_written_at - began
        return state_folder

    def read(self) -> Checkpoint | None:
        """Return the checkpoint, or None if it is missing or damaged, in which case training starts again."""
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            header, *arrays = np.load(io.BytesIO((self._folder / _FILE_NAME).read())).values()
            records, state_folder, file_sizes = json.loads(str(header))
            if self._file_sizes(state_folder) == file_sizes:
                history = [Round(*record) for record in records]
                return Checkpoint(history, _from_arrays(arrays[:4]), _from_arrays(arrays[4:]), state_folder)
        return None

    def restore(self, documents: StatefulCorpus, state_folder: str) -> None:
        """Give `documents` the state that was saved in the folder of this name."""
        documents.restore(self._spark, self._folder / state_folder)

    def _file_sizes(self, state_folder: str) -> list[int]:
        """List the sizes of the state's files, by which a lost or truncated one is noticed."""
        if not state_folder:
            return []
        return [file.size for file in (self._folder / state_folder).listing() if not is_hidden(file.name)]


def _to_arrays(topics: Topics) -> list[NDArray[Any]]:
    return [topics.counts.indptr, topics.counts.indices, topics.counts.data, topics.alpha]


def _from_arrays(arrays: list[NDArray[Any]]) -> SavedTopics:
    indptr, indices, data, alpha = arrays
    return SavedTopics(CSR(indptr, indices, data), alpha)
