"""The ways to start the product, each in a process of its own."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyspark
from sessions import FOR_TINY_TABLES, QUICK_JAVA

import sparktopics

ROOT = Path(__file__).parents[2]
COMMAND = (sys.executable, "-m", "sparktopics")


def run_process(*command, cwd, **environment):
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"} | environment
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True, timeout=400
    )


def test_spark_submits_master_stands_and_one_core_gives_the_same_result(library, themed_file, tmp_path):
    submit = [Path(pyspark.__file__).parent / "bin/spark-submit", "--master", "local[1]"]
    submit += ["--driver-java-options", QUICK_JAVA]
    for name, value in FOR_TINY_TABLES.items():
        submit += ["--conf", f"{name}={value}"]
    options = ["--library", "lib", "--topics", 6, "--clusters", 6, "--levels", 3, "--master", "unused"]
    done = run_process(*submit, ROOT / "jobs/index.py", themed_file, *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert sparktopics.open_library(tmp_path / "lib").documents.sort_by("doc_id") == library.documents.sort_by("doc_id")


def test_the_demo_sorts_documentation_by_package_in_any_locale_and_spark_stays_quiet(tmp_path):
    """This is the one run with none of the tests' Spark settings."""
    done = run_process(*COMMAND, "demo", "--library", "bibliothèque:1", cwd=tmp_path, LC_ALL="C")
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stderr.splitlines() if " INFO " not in line] == []
    assert done.stdout.index("Topics") < done.stdout.index("Hierarchy")
    rows = sparktopics.open_library(tmp_path / "bibliothèque:1").documents.to_pylist()
    sql = Counter(row["top_topic"] for row in rows if row["doc_id"].startswith("pyspark.sql"))
    signal = Counter(row["top_topic"] for row in rows if row["doc_id"].startswith("scipy.signal"))
    assert (sql & signal).total() < 0.1 * min(sql.total(), signal.total())


def test_reading_and_transforming_need_no_spark(library, tmp_path):
    program = f"""if True:
        import sys
        sys.modules["py4j"] = None
        import sparktopics.cli
        print(sparktopics.open_library({str(library.root)!r}).model.transform(["comets"]).shape)
        sparktopics.cli.main(["show", {str(library.root)!r}])"""
    done = run_process(sys.executable, "-c", program, cwd=tmp_path)
    assert done.stderr == ""
    assert done.returncode == 0
    assert done.stdout.startswith("(1, 6)")
    assert library.clusters["label"][0].as_py() in done.stdout


def test_a_wrong_master_gets_a_message_and_no_stack_trace(themed_file, tmp_path):
    done = run_process(*COMMAND, "index", themed_file, "--library", "lib", "--master", "lokal", cwd=tmp_path)
    assert done.returncode == 2
    assert "Master must" in done.stderr
    assert "Traceback" not in done.stderr
