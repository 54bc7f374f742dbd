"""The interfaces, each in a process of its own."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

import sparktopics

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **environment):
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"} | environment
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True, timeout=400
    )


def test_executor_processes_under_spark_submit_give_local_modes_result(library, themed_file, tmp_path):
    import pyspark

    home = Path(pyspark.__file__).parent
    submit = [home / "bin/spark-submit", "--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1"]
    job = [ROOT / "jobs/index.py", themed_file, "--library", "lib", "--topics", 6, "--clusters", 6, "--levels", 3]
    cluster = ["--master", "local-cluster[2,1,1024]"]
    done = run(
        *submit, *cluster, *job, "--master", "unused", cwd=tmp_path, SPARK_HOME=str(home), SPARK_SCALA_VERSION="2.13"
    )
    assert done.returncode == 0, done.stderr
    documents = sparktopics.open_library(tmp_path / "lib").documents
    assert documents.sort_by("doc_id") == library.documents.sort_by("doc_id")

    job = [ROOT / "jobs/score.py", themed_file, "--library", "lib", "--output", "out"]
    done = run(*submit, "--master", "local[1]", *job, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert pq.read_table(tmp_path / "out").sort_by("doc_id")["topics"] == documents.sort_by("doc_id")["topics"]


def test_the_demo_sorts_documentation_by_package_and_spark_stays_quiet(tmp_path):
    done = run(sys.executable, "-m", "sparktopics", "demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stderr.splitlines() if " INFO " not in line] == []
    assert done.stdout.index("Topics") < done.stdout.index("Hierarchy")
    rows = sparktopics.open_library(tmp_path / "demo-library").documents.to_pylist()
    sql, signal = (
        Counter(r["top_topic"] for r in rows if r["doc_id"].startswith(name))
        for name in ("pyspark.sql", "scipy.signal")
    )
    assert (sql & signal).total() < 0.1 * min(sql.total(), signal.total())


def test_reading_and_transforming_need_no_spark(library, tmp_path):
    program = f"""if True:
        import sys
        sys.modules["py4j"] = None
        import sparktopics.cli
        print(sparktopics.open_library({str(library.root)!r}).model.transform(["comets"]).shape)
        sparktopics.cli.main(["show", {str(library.root)!r}])"""
    done = run(sys.executable, "-c", program, cwd=tmp_path)
    assert (done.returncode, done.stdout[:6], done.stderr) == (0, "(1, 6)", "")
    assert library.clusters["label"][0].as_py() in done.stdout


def test_a_wrong_master_gets_a_message_and_no_stack_trace(themed_file, tmp_path):
    done = run(
        sys.executable, "-m", "sparktopics", "index", themed_file, "--library", "lib", "--master", "lokal", cwd=tmp_path
    )
    assert (done.returncode, "Master must" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
