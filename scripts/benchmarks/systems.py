"""How each compared system is trained, on every core.

A trainer takes a `Request` and yields `Snapshot`s in the order of their training time; the last is its result. Only the
training is timed, not the loading of its input.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tomotopy
from joblib.externals.loky import get_reusable_executor
from numpy.typing import NDArray
from pyspark.ml.clustering import LDA
from pyspark.ml.linalg import SparseVector
from pyspark.sql import SparkSession
from sklearn.decomposition import LatentDirichletAllocation

from benchmarks.harness import cached_corpus
from benchmarks.quality import SharedCorpus
from sparktopics import ml
from sparktopics.config.sources import validate
from sparktopics.pipeline.startup import session_for_command
from sparktopics.progress import Progress
from sparktopics.storage.hadoop import locate
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.trainer import train

CORES = len(os.sched_getaffinity(0))


class Snapshot(NamedTuple):
    """A system's topics after some amount of training."""

    iterations: int
    seconds: float
    weights: NDArray[Any]  # terms x topics


class Request(NamedTuple):
    """What a system is asked to train."""

    corpus: SharedCorpus
    topics: int
    seed: int
    sweeps: int  # for the Gibbs samplers


class _WithoutWarnings(Progress):
    def warn(self, message: str) -> None:
        """Say nothing, as the shorter runs are meant to stop early."""


def train_sparktopics(request: Request, shorter_runs: tuple[int, ...] = (6, 2), **settings: Any) -> Iterator[Snapshot]:
    """Train to the end first, on cold workers as the command does; then for each number of rounds in `shorter_runs`."""
    settings = {"tokens_column": "tokens", "min_df": 1, "max_df": 1.0, "seed": request.seed} | settings
    limits = [{}, *({"training.max_rounds": rounds} for rounds in shorter_runs)]
    snapshots = []
    with tempfile.TemporaryDirectory() as folder, session_for_command({}) as spark:
        tokens = request.corpus.token_lists()
        path = Path(folder, "train.parquet")
        pq.write_table(pa.table({"doc_id": range(len(tokens)), "tokens": tokens}), path, row_group_size=5_000)
        with cached_corpus(spark, path, validate(settings)) as corpus:
            for index, limit in enumerate(limits):
                began = time.perf_counter()
                checkpoints = CheckpointStore(spark, locate(spark, folder) / f"work-{index}")
                training = train(corpus, request.topics, validate(settings | limit), _WithoutWarnings(), checkpoints)
                seconds = time.perf_counter() - began
                order = np.argsort(np.array(corpus.vocabulary.terms, int))
                snapshots.append(Snapshot(len(training.history), seconds, training.topics.weights()[order]))
    yield from reversed(snapshots)


def train_tomotopy(request: Request) -> Iterator[Snapshot]:
    """Train tomotopy's Gibbs sampler, which learns an asymmetric alpha by default."""
    model = tomotopy.LDAModel(k=request.topics, seed=request.seed + 1)
    for tokens in request.corpus.token_lists():
        model.add_doc(tokens.as_py())
    seconds = 0.0
    for sweeps in (request.sweeps // part for part in (50, 20, 5, 2, 1)):
        began = time.perf_counter()
        model.train(sweeps - model.global_step, workers=CORES)
        seconds += time.perf_counter() - began
        weights = np.array([model.get_topic_word_dist(topic) for topic in range(request.topics)]).T
        yield Snapshot(sweeps, seconds, weights[np.argsort(np.array(model.used_vocabs, int))])


def train_scikit_learn(request: Request) -> Iterator[Snapshot]:
    """Train by batch variational Bayes. It cannot be resumed, so there is one snapshot."""
    bags = request.corpus.train.to_scipy(len(request.corpus.terms))
    model = LatentDirichletAllocation(request.topics, max_iter=30, n_jobs=CORES, random_state=request.seed)
    began = time.perf_counter()
    model.fit(bags)
    seconds = time.perf_counter() - began
    get_reusable_executor().shutdown(kill_workers=True)  # or this process would wait minutes for its idle workers
    yield Snapshot(model.n_iter_, seconds, model.components_.T)


def train_mallet(request: Request) -> Iterator[Snapshot]:
    """Train MALLET's Gibbs sampler. It needs `mallet` on the PATH; conda-forge has it."""
    with tempfile.TemporaryDirectory() as folder:

        def run(arguments: str) -> None:
            subprocess.run(["mallet", *arguments.split()], cwd=folder, check=True, capture_output=True)

        lines = (f"{row} - {' '.join(tokens.as_py())}\n" for row, tokens in enumerate(request.corpus.token_lists()))
        Path(folder, "text").write_text("".join(lines))
        run("import-file --input text --output input --keep-sequence --token-regex [0-9]+")
        began = time.perf_counter()
        run(
            f"train-topics --input input --num-topics {request.topics} --num-iterations {request.sweeps} "
            f"--optimize-interval 10 --num-threads {CORES} --random-seed {request.seed + 1} "
            "--show-topics-interval 0 --topic-word-weights-file weights"
        )
        seconds = time.perf_counter() - began
        topics, terms, values = np.loadtxt(Path(folder, "weights"), unpack=True)
    weights = np.zeros((len(request.corpus.terms), request.topics))
    weights[terms.astype(int), topics.astype(int)] = values
    yield Snapshot(request.sweeps, seconds, weights)


def train_spark_ml(request: Request, estimator: type) -> Iterator[Snapshot]:
    """Train MLlib's `estimator` or ours by one program, in a plain session that must be the process's first."""
    bags = request.corpus.train
    width = len(request.corpus.terms)
    builder = SparkSession.builder.master(f"local[{CORES}]").config("spark.driver.memory", "12g")
    builder = builder.config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false")
    with tempfile.TemporaryDirectory() as folder, builder.config("spark.log.level", "ERROR").getOrCreate() as spark:
        spark.sparkContext.setCheckpointDir(folder)
        rows = (bags.slice_rows(row, row + 1) for row in range(bags.n_rows))
        vectors = [
            (SparseVector(width, dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))),) for row in rows
        ]
        frame = spark.createDataFrame(vectors, ["features"]).repartition(CORES).cache()
        frame.count()
        began = time.perf_counter()
        model = estimator(k=request.topics, optimizer="em", maxIter=50, seed=request.seed).fit(frame)
        weights = model.topicsMatrix().toArray()
        snapshot = Snapshot(50, time.perf_counter() - began, weights)
    yield snapshot


def train_bigartm(request: Request) -> Iterator[Snapshot]:
    """Train PLSA. BIGARTM_PYTHON must name a Python with `bigartm10`, whose old dependencies clash with ours."""
    with tempfile.TemporaryDirectory() as folder:
        documents = enumerate(Counter(tokens.as_py()) for tokens in request.corpus.token_lists())
        lines = (f"d{row} {' '.join(f'{term}:{n}' for term, n in bag.items())}\n" for row, bag in documents)
        Path(folder, "bags").write_text("".join(lines))
        script = Path(__file__).with_name("bigartm_plsa.py")
        arguments = map(str, (script, request.topics, request.seed, CORES))
        subprocess.run([os.environ["BIGARTM_PYTHON"], *arguments], cwd=folder, check=True, capture_output=True)
        for path in sorted(Path(folder).glob("*.npz")):
            with np.load(path) as saved:
                yield Snapshot(int(path.stem), float(saved["seconds"]), saved["weights"])


#: The trainers, by their names in `--systems`.
SYSTEMS: dict[str, Callable[[Request], Iterator[Snapshot]]] = {
    "sparktopics": train_sparktopics,
    "sparktopics-thorough": partial(train_sparktopics, shorter_runs=(), **{"training.effort": "thorough"}),
    "sparktopics-plsa": partial(train_sparktopics, shorter_runs=(2,), model="plsa"),
    "sparktopics-vb": partial(train_sparktopics, shorter_runs=(2,), model="lda-vb"),
    "sparktopics-gibbs": partial(train_sparktopics, shorter_runs=(), model="lda-gibbs"),
    "scikit-learn": train_scikit_learn,
    "tomotopy": train_tomotopy,
    "mallet": train_mallet,
    "mllib": partial(train_spark_ml, estimator=LDA),
    "sparktopics.ml": partial(train_spark_ml, estimator=ml.LDA),
    "bigartm": train_bigartm,
}


def train_system(name: str, request: Request) -> list[Snapshot]:
    """Train one of `SYSTEMS`. Call it in a new process."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    return list(SYSTEMS[name](request))
