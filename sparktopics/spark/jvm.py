"""Launching Spark's JVM so that it is quiet, spells file names as Python does, and is ended if we are interrupted."""

import locale
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway

from sparktopics.errors import SettingsError, SparkTopicsError
from sparktopics.spark.runtime import version_conflict_message

#: How much of the JVM's last output an error quotes. More shows more of the cause, but buries the advice.
_QUOTED_CHARACTERS = 600


def launch_jvm(conf: SparkConf) -> None:
    """Start the JVM with the settings in `conf`, unless PySpark has one already.

    Its output goes to a temporary file, as it prints notices that no setting turns off.

    Raises:
        SettingsError: The master is invalid, or Java is too new for this Spark.
        SparkTopicsError: The JVM did not start for another reason, such as that there is no Java.
    """
    if SparkContext._gateway is not None:
        return
    with tempfile.TemporaryFile("w+", errors="replace") as output, _utf8_locale(), ThreadPoolExecutor(1) as pool:
        # PySpark gives out its JVM only once that is up, and one that it drops before then runs on for ever. So an
        # interruption must not reach it: the start goes on in a thread, and that JVM is then ended.
        starting = pool.submit(launch_gateway, conf, {"stdout": output, "stderr": output})
        try:
            SparkContext._ensure_initialized(gateway=starting.result())
        except PySparkException:
            output.seek(0)
            raise _explain_failed_launch(output.read()) from None
        except BaseException:
            starting.add_done_callback(_end_abandoned_jvm)
            raise


def _explain_failed_launch(output: str) -> SparkTopicsError:
    """Make an error of what the JVM printed, without its stack frames."""
    printed = "\n".join(line for line in output.splitlines() if not line.startswith("\tat "))
    if conflict := version_conflict_message(printed):
        return SettingsError(conflict)
    kind = SettingsError if "Master must" in printed else SparkTopicsError
    return kind(f"Spark cannot start. It needs Java 17 or newer, and it said:\n{printed[-_QUOTED_CHARACTERS:]}")


def _end_abandoned_jvm(starting: Future[Any]) -> None:
    """End the JVM that `starting` launched, unless it failed or PySpark has taken it over."""
    if not starting.exception() and SparkContext._gateway is None:
        process = starting.result().proc
        process.terminate()
        process.wait()


@contextmanager
def _utf8_locale() -> Iterator[None]:
    """Make a JVM that starts within the block spell file names as Python does. It heeds its locale, but no option."""
    former = os.environ.get("LC_ALL")
    if sys.getfilesystemencoding() == "utf-8":  # as it is in the C locale too, where Java has only ASCII
        os.environ["LC_ALL"] = locale.setlocale(locale.LC_CTYPE) if locale.getencoding() == "UTF-8" else "C.UTF-8"
    try:
        yield
    finally:
        if former is None:
            os.environ.pop("LC_ALL", None)
        else:
            os.environ["LC_ALL"] = former
