"""Checkpoints of a training, from which a run that was killed goes on."""

import io
import json
import time
import uuid
import zipfile
from contextlib import suppress
from dataclasses import astuple, replace
from typing import NamedTuple

import numpy as np
from pyspark import RDD
from pyspark.sql import SparkSession

from sparktopics.kernels.csr import CSR
from sparktopics.progress import Round
from sparktopics.spark.files import read_files
from sparktopics.storage import atomic
from sparktopics.storage.location import Location, is_hidden
from sparktopics.topics.model import Topics

#: Saving waits until this many times as long has passed as it took the last time.
_PATIENCE = 20
_SCHEMA = "record binary"


class Checkpoint(NamedTuple):
    history: list[Round]
    latest: list[Topics]  # after the last round but one, and after the last
    records: str  # the name under which the documents' state was saved, if they have one


class CheckpointStore:
    """Its folder is for one input, settings and parent version, and every executor can reach it. Its owner removes it.

    Spark's own checkpoints would need a folder to be set on the caller's session.
    """

    def __init__(self, spark: SparkSession, folder: Location) -> None:
        self._spark, self._folder, self._written, self._cost = spark, folder, time.perf_counter(), 0.0
        self._own_records = ""

    def __truediv__(self, name: str) -> "CheckpointStore":
        return CheckpointStore(self._spark, self._folder / name)

    def is_due(self, least_seconds: float) -> bool:
        return time.perf_counter() - self._written >= max(least_seconds, _PATIENCE * self._cost)

    def write(self, history: list[Round], latest: list[Topics], records: RDD[bytes] | None) -> str:
        """Returns the records' name."""
        began, name = time.perf_counter(), ""
        if records is not None:
            rows, name = self._spark.createDataFrame(records.map(lambda r: (r,)), _SCHEMA), uuid.uuid4().hex
            rows.write.option("maxRecordsPerFile", 1).parquet((self._folder / name).uri)  # or 100 would be buffered
        arrays = (array for topics in latest for array in (*topics.counts, topics.alpha))
        np.savez(file := io.BytesIO(), json.dumps([[*map(astuple, history)], name, self._sizes(name)]), *arrays)
        atomic.replace(self._folder / "checkpoint.npz", file.getvalue())
        if self._own_records:
            (self._folder / self._own_records).remove_folder()
        self._own_records, self._written, self._cost = name, time.perf_counter(), time.perf_counter() - began
        return name

    def read(self, like: Topics) -> Checkpoint | None:
        """None if there is none, or it is damaged: training then starts again."""
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            facts, *arrays = np.load(io.BytesIO((self._folder / "checkpoint.npz").read())).values()
            history, records, sizes = json.loads(str(facts))
            latest = [replace(like, counts=CSR(*arrays[at : at + 3]), alpha=arrays[at + 3]) for at in (0, 4)]
            if self._sizes(records) == sizes:
                return Checkpoint([Round(*record) for record in history], latest, records)
        return None

    def records(self, name: str) -> RDD[bytes]:
        return read_files(self._spark, [self._folder / name], _SCHEMA).rdd.map(lambda row: bytes(row[0]))

    def _sizes(self, records: str) -> list[int]:
        return [each.size for each in (self._folder / records).listing() if not is_hidden(each.name)] if records else []
