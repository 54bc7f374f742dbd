"""Each system's training, on every core. Only the training is timed, not the loading of its input."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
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
from benchmarks.yardstick import Task
from sparktopics import ml
from sparktopics.config.sources import validate
from sparktopics.pipeline.startup import session_for_command
from sparktopics.progress import Progress
from sparktopics.storage.hadoop import locate
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.loop import train

CORES = len(os.sched_getaffinity(0))


class Point(NamedTuple):
    """A model on the way. A system's last point is its result."""

    iterations: int
    seconds: float
    weights: NDArray[Any]  # terms x topics


class Request(NamedTuple):
    task: Task
    topics: int
    seed: int
    sweeps: int  # for the Gibbs samplers


class _Quiet(Progress):
    def warn(self, message: str) -> None:
        """The shorter runs are meant to stop early."""


def sparktopics(request: Request, shorter: tuple[int, ...] = (6, 2), **changed: Any) -> Iterator[Point]:
    """The whole run comes first, on cold workers as in the command; then shorter ones, for the curve."""
    given = {"tokens_column": "tokens", "min_df": 1, "max_df": 1.0, "seed": request.seed} | changed
    points = []
    with tempfile.TemporaryDirectory() as folder, session_for_command({}) as spark:
        lists, path = request.task.token_lists(), Path(folder, "train.parquet")
        pq.write_table(pa.table({"doc_id": range(len(lists)), "tokens": lists}), path, row_group_size=5_000)
        with cached_corpus(spark, path, validate(given)) as corpus:
            for cap in ({}, *({"training.max_rounds": rounds} for rounds in shorter)):
                began = time.perf_counter()
                checkpoints = CheckpointStore(spark, locate(spark, folder) / f"work-{len(points)}")
                training = train(corpus, request.topics, validate(given | cap), _Quiet(), checkpoints)
                seconds = time.perf_counter() - began
                order = np.argsort(np.array(corpus.vocabulary.terms, int))
                points.append(Point(len(training.history), seconds, training.topics.weights()[order]))
    yield from reversed(points)


def tomotopy_lda(request: Request) -> Iterator[Point]:
    """It learns an asymmetric alpha by default."""
    model = tomotopy.LDAModel(k=request.topics, seed=request.seed + 1)
    for tokens in request.task.token_lists():
        model.add_doc(tokens.as_py())
    seconds = 0.0
    for sweeps in (request.sweeps // part for part in (50, 20, 5, 2, 1)):
        began = time.perf_counter()
        model.train(sweeps - model.global_step, workers=CORES)
        seconds += time.perf_counter() - began
        weights = np.array([model.get_topic_word_dist(topic) for topic in range(request.topics)]).T
        yield Point(sweeps, seconds, weights[np.argsort(np.array(model.used_vocabs, int))])


def scikit_learn(request: Request) -> Iterator[Point]:
    """Batch variational Bayes. It cannot be resumed, so there is one point."""
    bags = request.task.train.to_scipy(len(request.task.terms))
    model = LatentDirichletAllocation(request.topics, max_iter=30, n_jobs=CORES, random_state=request.seed)
    began = time.perf_counter()
    model.fit(bags)
    seconds = time.perf_counter() - began
    get_reusable_executor().shutdown(kill_workers=True)  # or this process would wait minutes for its idle workers
    yield Point(model.n_iter_, seconds, model.components_.T)


def mallet(request: Request) -> Iterator[Point]:
    """Needs `mallet` on the PATH; conda-forge has it."""
    with tempfile.TemporaryDirectory() as folder:

        def run(arguments: str) -> None:
            subprocess.run(["mallet", *arguments.split()], cwd=folder, check=True, capture_output=True)

        lines = (f"{row} - {' '.join(tokens.as_py())}\n" for row, tokens in enumerate(request.task.token_lists()))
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
    weights = np.zeros((len(request.task.terms), request.topics))
    weights[terms.astype(int), topics.astype(int)] = values
    yield Point(request.sweeps, seconds, weights)


def spark_ml(request: Request, estimator: type) -> Iterator[Point]:
    """One program for MLlib's estimator and ours, in a plain session, which must be the process's first."""
    bags, width = request.task.train, len(request.task.terms)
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
        point = Point(50, time.perf_counter() - began, weights)
    yield point


def bigartm_plsa(request: Request) -> Iterator[Point]:
    """Needs BIGARTM_PYTHON to name a Python with `bigartm10`, whose old dependencies clash with ours."""
    with tempfile.TemporaryDirectory() as folder:
        documents = enumerate(Counter(tokens.as_py()) for tokens in request.task.token_lists())
        lines = (f"d{row} {' '.join(f'{term}:{n}' for term, n in bag.items())}\n" for row, bag in documents)
        Path(folder, "bags").write_text("".join(lines))
        script = Path(__file__).with_name("bigartm_plsa.py")
        arguments = map(str, (script, request.topics, request.seed, CORES))
        subprocess.run([os.environ["BIGARTM_PYTHON"], *arguments], cwd=folder, check=True, capture_output=True)
        for path in sorted(Path(folder).glob("*.npz")):
            with np.load(path) as saved:
                yield Point(int(path.stem), float(saved["seconds"]), saved["weights"])


SYSTEMS = {
    "sparktopics": sparktopics,
    "sparktopics-thorough": lambda request: sparktopics(request, (), **{"training.effort": "thorough"}),
    "sparktopics-plsa": lambda request: sparktopics(request, (2,), model="plsa"),
    "sparktopics-vb": lambda request: sparktopics(request, (2,), model="lda-vb"),
    "sparktopics-gibbs": lambda request: sparktopics(request, (), model="lda-gibbs"),
    "scikit-learn": scikit_learn,
    "tomotopy": tomotopy_lda,
    "mallet": mallet,
    "mllib": partial(spark_ml, estimator=LDA),
    "sparktopics.ml": partial(spark_ml, estimator=ml.LDA),
    "bigartm": bigartm_plsa,
}


def run(name: str, request: Request) -> list[Point]:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    return list(SYSTEMS[name](request))
