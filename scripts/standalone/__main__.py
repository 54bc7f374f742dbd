"""Runs the jobs on a standalone cluster, and compares their tables with those of a calm run in local mode."""

import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import pyarrow.parquet as pq
import typer

import sparktopics
from sparktopics.pipeline.demo import demo_corpus
from standalone.cluster import Cluster, started
from standalone.packing import install

_LONGEST_REFUSAL_SECONDS = 120


def _conf(settings: dict[str, object]) -> list[str]:
    return [part for name, value in settings.items() for part in ("--conf", f"spark.{name}={value}")]


# Any task that is slower than its stage's quickest gets a twin.
_SPECULATION = _conf(
    {
        "speculation": "true",
        "speculation.quantile": 0.1,
        "speculation.multiplier": 1,
        "speculation.interval": "10ms",
        "speculation.minTaskRuntime": "10ms",
    }
)


def main(
    corpus: Annotated[
        Path | None, typer.Argument(help="Parquet with doc_id and text.", show_default="the demo's")
    ] = None,
    small: Annotated[bool, typer.Option("--small", help="Only lda-gibbs, which has most to lose; as in CI.")] = False,
) -> None:
    """Start a master and two workers, and run jobs/index.py and jobs/score.py there with a packed environment."""
    with tempfile.TemporaryDirectory(prefix="sparktopics-cluster-") as name:
        folder = Path(name)
        pq.write_table(pq.read_table(corpus) if corpus else demo_corpus(), folder / "corpus.parquet")
        with started(install(folder), folder) as cluster:
            _passed("installed and packed")
            for model in ["lda-gibbs"] if small else ["lda-gibbs", "lda", "lda-vb", "plsa"]:
                _try_losing_an_executor(cluster, model)
            _try_scoring(cluster)
            _try_refusal(cluster, "An executor's Python", {"pyspark.python": cluster.installation.python.resolve()})
            if not small:
                _try_refusal(cluster, "cannot start their Python", {"pyspark.python": "./elsewhere/bin/python"})


def _try_losing_an_executor(cluster: Cluster, model: str) -> None:
    folder, said = cluster.folder, ""
    arguments = "corpus.parquet", "--library", model, "--model", model, "--partitions", 4
    with cluster.submitted("index.py", *arguments, options=_SPECULATION) as run:
        for line in run.stdout:
            said += line
            if " round 3: " in line:
                cluster.kill_an_executor()
        _require(run.wait() == 0 and "Lost executor" in said, said)
    calm = sparktopics.index(folder / "corpus.parquet", folder / f"calm-{model}", model=model, partitions=4)
    rough = sparktopics.open_library(folder / model)
    _require(rough.manifest["model_checksums"] == calm.manifest["model_checksums"], "The models differ.")
    _require(rough.documents.sort_by("doc_id") == calm.documents.sort_by("doc_id"), "The documents differ.")
    for table in ("topics", "clusters", "hierarchy"):
        _require(rough.table(table) == calm.table(table), f"The table {table} differs.")
    _passed(f"{model}: with speculation and a killed executor, the tables are local mode's")


def _try_scoring(cluster: Cluster) -> None:
    with cluster.submitted("score.py", "corpus.parquet", "--library", "lda-gibbs", "--output", "placed") as run:
        said = run.stdout.read()
        _require(run.wait() == 0, said)
    placed, indexed = (
        pq.read_table(cluster.folder / "placed"),
        sparktopics.open_library(cluster.folder / "lda-gibbs").documents,
    )
    _require(placed.sort_by("doc_id")["topics"] == indexed.sort_by("doc_id")["topics"], "The mixtures differ.")
    _passed("score gives the indexed mixtures")


def _try_refusal(cluster: Cluster, message: str, settings: dict[str, object]) -> None:
    with cluster.submitted("index.py", "corpus.parquet", "--library", "refused", options=_conf(settings)) as run:
        said = run.communicate(timeout=_LONGEST_REFUSAL_SECONDS)[0]
        _require(run.returncode == 2 and message in said and "spark.pyspark.python" in said, said)
    _require(not (cluster.folder / "refused").exists(), "A refused run left a folder.")
    _passed(f"refused: {said[said.rindex('Error: ') :].strip()}")


def _require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"Failed:\n{failure[-6000:]}")


def _passed(what: str) -> None:
    print(time.strftime("%H:%M:%S"), what, flush=True)


typer.run(main)
