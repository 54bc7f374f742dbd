"""Runs the jobs on a standalone cluster, and compares their tables with those of an undisturbed run in local mode."""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import pyarrow.parquet as pq
import typer

import sparktopics
from sparktopics.pipeline.demo import demo_corpus
from sparktopics.pipeline.startup import session_for_command
from standalone import shared_kernels
from standalone.cluster import QUICK_JAVA, Cluster, running_cluster
from standalone.packing import install

_CORPUS = "corpus.parquet"
_PARTITIONS = 4
_MAX_REFUSAL_SECONDS = 120
#: Any task that is slower than its stage's quickest gets a speculative copy.
_SPECULATION = {
    "spark.speculation": "true",
    "spark.speculation.quantile": 0.1,
    "spark.speculation.multiplier": 1,
    "spark.speculation.interval": "10ms",
    "spark.speculation.minTaskRuntime": "10ms",
}
#: For the run that gives the expected tables. Compiling queries takes longer than running them on a small corpus.
_QUICK_LOCAL_MODE = {
    "spark.driver.extraJavaOptions": QUICK_JAVA,
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}
#: Leaves the other worker to another job.
_ONE_EXECUTOR = {"spark.cores.max": 1}


def main(
    corpus: Annotated[
        Path | None, typer.Argument(help="Parquet with doc_id and text.", show_default="the demo's")
    ] = None,
    small: Annotated[bool, typer.Option("--small", help="Only lda-gibbs, which has most to lose; as in CI.")] = False,
) -> None:
    """Start a master and two workers, and run jobs/index.py and jobs/score.py there with a packed environment."""
    models = ["lda-gibbs"] if small else ["lda-gibbs", "lda", "lda-vb", "plsa"]
    with tempfile.TemporaryDirectory(prefix="sparktopics-cluster-") as name:
        folder = Path(name)
        pq.write_table(pq.read_table(corpus) if corpus else demo_corpus(), folder / _CORPUS)
        # The cluster leaves a core idle while each job starts, so other work goes on beside it.
        with ThreadPoolExecutor(1) as background:
            local_libraries = background.submit(_index_in_local_mode, folder, models)
            with running_cluster(install(folder), folder) as cluster:
                _report("installed and packed")
                for model in models:
                    _index_losing_an_executor(cluster, model, shares_kernels=small)
                    _check_equal(sparktopics.open_library(folder / model), local_libraries.result()[model])
                    _report(f"{model}: with speculation and a killed executor, the tables are local mode's")
                _check_scoring_and_refusals(cluster, models[0], small)


def _index_in_local_mode(folder: Path, models: list[str]) -> dict[str, sparktopics.Library]:
    """Build a library with each model, from the checkout."""
    with session_for_command(_QUICK_LOCAL_MODE):
        return {
            model: sparktopics.index(folder / _CORPUS, folder / f"local-{model}", model=model, partitions=_PARTITIONS)
            for model in models
        }


def _index_losing_an_executor(cluster: Cluster, model: str, shares_kernels: bool) -> None:
    """Build a library named `model` with speculation on, and kill an executor after round 3."""
    settings = dict(_SPECULATION)
    if shares_kernels:
        settings |= {f"spark.executorEnv.{name}": value for name, value in shared_kernels.variables().items()}
    arguments = [_CORPUS, "--library", model, "--model", model, "--partitions", str(_PARTITIONS)]
    overtaken_before = cluster.count_overtaken_tasks()
    output = ""
    with cluster.submit("index.py", *arguments, settings=settings) as job:
        for line in job.stdout:
            output += line
            if " round 3: " in line:
                cluster.kill_an_executor()
        _require(job.wait() == 0, output)
    _require("Lost executor" in output, output)
    _require(cluster.count_overtaken_tasks() > overtaken_before, "No task had a speculative copy.")


def _check_equal(found: sparktopics.Library, expected: sparktopics.Library) -> None:
    _require(found.manifest["model_checksums"] == expected.manifest["model_checksums"], "The models differ.")
    _require(found.documents.sort_by("doc_id") == expected.documents.sort_by("doc_id"), "The documents differ.")
    for table in ("topics", "clusters", "hierarchy"):
        _require(found.table(table) == expected.table(table), f"The table {table} differs.")


def _check_scoring_and_refusals(cluster: Cluster, library: str, small: bool) -> None:
    """Run these side by side, on a worker each."""
    with ThreadPoolExecutor(1) as background:
        scoring = background.submit(_check_scoring, cluster, library, ships_environment=not small)
        _check_refusal(cluster, str(cluster.installation.python.resolve()), "An executor's Python")
        if not small:
            _check_refusal(cluster, "./elsewhere/bin/python", "cannot start their Python")
    scoring.result()


def _check_scoring(cluster: Cluster, library: str, ships_environment: bool) -> None:
    """Score the indexed corpus, on an executor that has no home folder and compiles the kernels for itself.

    Unless the environment is shipped, the executor uses the installed one, which is the manual's other way.
    """
    settings = _ONE_EXECUTOR | ({} if ships_environment else {"spark.pyspark.python": cluster.installation.python})
    arguments = [_CORPUS, "--library", library, "--output", "placed"]
    with cluster.submit("score.py", *arguments, settings=settings, ships_environment=ships_environment) as job:
        output = job.stdout.read()
        _require(job.wait() == 0, output)
    placed = pq.read_table(cluster.folder / "placed").sort_by("doc_id")
    indexed = sparktopics.open_library(cluster.folder / library).documents.sort_by("doc_id")
    _require(placed["topics"] == indexed["topics"], "The mixtures differ.")
    _report("score gives the indexed mixtures")


def _check_refusal(cluster: Cluster, python: str, message: str) -> None:
    """Give the executors an unusable `python`, and require exit code 2, `message`, and the setting to change."""
    settings = _ONE_EXECUTOR | {"spark.pyspark.python": python}
    with cluster.submit("index.py", _CORPUS, "--library", "refused", settings=settings, ships_environment=False) as job:
        output, _ = job.communicate(timeout=_MAX_REFUSAL_SECONDS)
        _require(job.returncode == 2, output)
    _require(message in output, output)
    _require("spark.pyspark.python" in output, output)
    _require(not (cluster.folder / "refused").exists(), "A refused run left a folder.")
    _report(f"refused: {output[output.rindex('Error: ') :].strip()}")


def _require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"Failed:\n{failure[-6000:]}")


def _report(success: str) -> None:
    print(time.strftime("%H:%M:%S"), success, flush=True)


typer.run(main)
