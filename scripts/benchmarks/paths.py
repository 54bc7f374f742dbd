"""The `paths` command: the time and memory of everything around training."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import pyarrow.compute as pc
import pyarrow.parquet as pq
import typer

import sparktopics
from benchmarks.harness import BARE_SPARK, SPARKTOPICS, measure, print_table
from sparktopics.text.analyser import Analyser

_JOB = Path(__file__).parents[2] / "jobs/index.py"
#: Prints the seconds until the first result of `transform`, and those of each later call.
_TIME_TRANSFORM = """
import sys, time, timeit
began = time.perf_counter()
import sparktopics
model = sparktopics.open_library(sys.argv[1]).model
model.transform([sys.argv[2]])
print(time.perf_counter() - began, timeit.timeit(lambda: model.transform([sys.argv[2]]), number=1000) / 1000)
"""


def time_paths(
    corpus: Annotated[Path, typer.Argument(help="A Parquet file with doc_id and text.")],
    others: Annotated[list[Path] | None, typer.Argument(help="More such files, to time tokenising only.")] = None,
    topics: int = 100,
) -> None:
    """Time each stage, each interface, `score`, `transform`, tokenising and the demo."""
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        library = folder / "command"
        memory = "spark.driver.memory=4g"
        index = [corpus, "--topics", topics, "--library"]
        call = f"import sparktopics as s; s.index({str(corpus)!r}, {str(folder / 'python')!r}, topics={topics})"
        measure(*SPARKTOPICS, "demo", "--library", folder / "warm-up")
        usage = {
            "bare Spark and one task": measure(sys.executable, "-c", BARE_SPARK),
            "demo": measure(*SPARKTOPICS, "demo", "--library", folder / "demo"),
            "demo, cold numba cache": measure(
                *SPARKTOPICS, "demo", "--library", folder / "cold", env=os.environ | {"NUMBA_CACHE_DIR": scratch}
            ),
            "index, command": measure(*SPARKTOPICS, "index", *index, library, "--set", memory),
            "index, spark-submit": measure("spark-submit", "--conf", memory, _JOB, *index, folder / "submit"),
            "index, Python": measure(sys.executable, "-c", call),
            "score, command": measure(*SPARKTOPICS, "score", corpus, "--library", library, "--output", folder / "out"),
            "show": measure(*SPARKTOPICS, "show", library),
        }
        print_table([{"path": name} | used._asdict() for name, used in usage.items()])
        print_table([sparktopics.open_library(library).manifest["seconds"]])

        text = next(pq.ParquetFile(corpus).iter_batches(1))["text"][0].as_py()
        first, later = subprocess.check_output([sys.executable, "-c", _TIME_TRANSFORM, library, text]).split()
        print_table([{"import, load and first call (s)": float(first), "transform (ms)": 1000 * float(later)}])
    print_table([_time_tokenising(path) for path in (corpus, *(others or ()))])


def _time_tokenising(path: Path) -> dict[str, object]:
    """Time the analyser on one core, with nothing remembered from another corpus of its language."""
    analyser = Analyser.standard()
    analyser.analyse(["warm"])
    seconds = 0.0
    size = 0
    for batch in pq.ParquetFile(path).iter_batches(10_000, columns=["text"]):
        began = time.perf_counter()
        analyser.analyse(batch["text"])
        seconds += time.perf_counter() - began
        size += pc.sum(pc.binary_length(batch["text"])).as_py()
    return {"tokenising": path.stem, "MB": size / 1e6, "MB per second": size / 1e6 / seconds}
