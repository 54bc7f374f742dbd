"""The Java and the Python under Spark."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from sparktopics.spark import runtime

JAVA_21 = "UnsupportedOperationException: sun.misc.Unsafe or java.nio.DirectByteBuffer.<init>(long, int) not available"
JAVA_25 = "java.lang.UnsupportedOperationException: getSubject is not supported"
PYTHON = "PicklingError: Could not serialize object: RecursionError"


@pytest.mark.parametrize(
    ("spark_version", "java", "python", "failure", "cause"),
    [
        ("3.5.7", 21, (3, 11), JAVA_21, "Java 21 is too new for Spark 3.5.7, which runs on Java 17 at most."),
        ("4.0.1", 25, (3, 11), JAVA_25, "Java 25 is too new for Spark 4.0.1, which runs on Java 21 at most."),
        ("3.5.7", 17, (3, 14), PYTHON, "Python 3.14 is too new for Spark 3.5.7, which runs on Python 3.11 at most."),
        ("4.3.0", 25, (3, 14), JAVA_25 + PYTHON, ""),
        ("3.5.7", 25, (3, 14), "No space left on device", ""),
    ],
)
def test_a_java_or_python_that_is_too_new_is_named_for_its_own_failures_only(
    monkeypatch, spark_version, java, python, failure, cause
):
    with monkeypatch.context() as patch:
        patch.setattr(runtime.pyspark, "__version__", spark_version)
        patch.setattr(runtime, "_java_version", lambda: java)
        patch.setattr(sys, "version_info", python)
        said = runtime.version_conflict_message(failure) or ""
    assert said[: len(cause) or None] == cause


def test_the_version_of_the_java_in_use_is_found(spark):
    assert runtime._java_version() == int(spark._jvm.System.getProperty("java.specification.version"))


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_while_the_jvm_starts_leaves_no_process(spark, themed_file, tmp_path, sent):
    command = sys.executable, "-m", "sparktopics", "index", themed_file, "--library", tmp_path / "lib"
    with psutil.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        while not (children := [each for each in run.children() if each.name() in ("bash", "java")]):
            assert run.poll() is None
            time.sleep(0.01)
        os.kill(run.pid, sent)
        assert run.wait() == 130
    _, alive = psutil.wait_procs(children, timeout=10)
    for process in alive:
        process.kill()
    assert alive == []
