"""Finding the caller's Spark session, or starting one."""

import os
import re
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from sparktopics.errors import SettingsError, SparkTopicsError
from sparktopics.spark.machine import machine_memory
from sparktopics.spark.runtime import utf8_locale, version_conflict_message

_QUIET = {"spark.app.name": "sparktopics", "spark.ui.showConsoleProgress": "false"}
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": "false"}
_ON_THIS_MACHINE = _LOOPBACK | {
    # A round's model and statistics never leave the machine, so they need no compressing and no block manager.
    "spark.broadcast.compress": "false",
    "spark.task.maxDirectResultSize": "100m",
    "spark.buffer.size": str(2**20),
    "spark.python.unix.domain.socket.enabled": "true",
    "spark.python.unix.domain.socket.dir": "/tmp",
}
_LOCAL_JAVA = (
    "TieredStopAtLevel=1",  # the JVM only moves data, and its optimising compiler would take a core from the workers
    "ReservedCodeCacheSize=240m",
    "+ExitOnOutOfMemoryError",  # or a job waits for ever on the result that did not fit
)
_CONNECT = (
    "sparktopics cannot run under Spark Connect, which has no RDDs or broadcasts. It needs a classic session: run it "
    "on the cluster with spark-submit, or unset SPARK_REMOTE, spark.remote and spark.api.mode. "
    "open_library and its model work anywhere."
)


def refuse_connect(settings: Mapping[str, str]) -> None:
    has_address = "spark.remote" in settings or "SPARK_REMOTE" in os.environ
    is_named = (
        settings.get("spark.api.mode", "").lower() == "connect" or settings.get("spark.master", "")[:5] == "sc://"
    )
    if has_address or is_named or _is_connected():
        raise SettingsError(_CONNECT)


def _is_connected() -> bool:
    return "SPARK_CONNECT_MODE_ENABLED" in os.environ


def check_classic(source: object) -> None:
    if type(source).__module__.startswith("pyspark.sql.connect"):
        raise SettingsError(_CONNECT)


def running_session() -> SparkSession | None:
    """A classic one. A local Connect server has a context too, which is not ours to use."""
    is_running = (
        SparkContext._active_spark_context is not None and not _is_connected() and "SPARK_REMOTE" not in os.environ
    )
    return SparkSession.builder.getOrCreate() if is_running else None


def get_or_start_session() -> SparkSession:
    """A local one is started if none is running."""
    refuse_connect({})
    return running_session() or start_session({})


def start_session(settings: Mapping[str, str]) -> SparkSession:
    """Under spark-submit, what was submitted beats `settings`; otherwise they beat our defaults."""
    try:
        if "PYSPARK_GATEWAY_PORT" in os.environ:
            SparkContext._ensure_initialized()
            conf = SparkConf()
            is_local = re.fullmatch(r"local(\[.*)?", conf.get("spark.master", "local"))
            wanted = {"spark.log.level": "ERROR"} | _QUIET | (_LOOPBACK if is_local else {}) | dict(settings)
            for key, value in wanted.items():
                conf.setIfMissing(key, value)
        else:
            conf = SparkConf(loadDefaults=False).setAll(list((_defaults(settings) | dict(settings)).items()))
            _launch_java(conf)
        return SparkSession.builder.config(conf=conf).getOrCreate()
    except Py4JJavaError as error:
        raise SettingsError(
            version_conflict_message(str(error)) or f"Spark cannot start: {error.java_exception.getMessage()}"
        ) from None
    except PySparkException as error:
        raise SettingsError(version_conflict_message(str(error)) or f"Spark cannot start: {error}") from None


def _defaults(settings: Mapping[str, str]) -> dict[str, str]:
    master = settings.get("spark.master", "local[*]")
    java_options = f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}"
    defaults = _QUIET | {"spark.master": master}
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        java_options += "".join(f" -XX:{option}" for option in _LOCAL_JAVA)
        if "GC" not in settings.get("spark.driver.extraJavaOptions", ""):
            java_options += " -XX:+UseParallelGC"  # G1 cannot move large arrays, so blocks fragment a small heap
        defaults |= _ON_THIS_MACHINE
        if "SPARK_DRIVER_MEMORY" not in os.environ:  # the Python workers live outside the JVM, and need the rest
            defaults["spark.driver.memory"] = f"{max(1, round(machine_memory() / 2**30 / 4))}g"
    return defaults | {"spark.driver.defaultJavaOptions": java_options}


def _launch_java(conf: SparkConf) -> None:
    """Start the JVM with its output in a file: it prints notices that no setting turns off."""
    if SparkContext._gateway is not None:
        return
    with tempfile.TemporaryFile("w+", errors="replace") as output, utf8_locale(), ThreadPoolExecutor(1) as pool:
        # PySpark gives out its JVM only once that is up, and one that it drops before then runs on for ever. So an
        # interruption must not reach it: the start goes on in a thread, and that JVM is then ended.
        starting = pool.submit(launch_gateway, conf, {"stdout": output, "stderr": output})
        try:
            SparkContext._ensure_initialized(gateway=starting.result())
        except PySparkException:
            output.seek(0)
            said = "\n".join(line for line in output.read().splitlines() if not line.startswith("\tat "))
            failure = SettingsError if "Master must" in said else SparkTopicsError
            message = f"Spark cannot start. It needs Java 17 or newer, and it said:\n{said[-600:]}"
            raise (SettingsError(cause) if (cause := version_conflict_message(said)) else failure(message)) from None
        except BaseException:
            starting.add_done_callback(_end_java)
            raise


def _end_java(starting: Future[Any]) -> None:
    if not starting.exception() and SparkContext._gateway is None:
        starting.result().proc.terminate()
        starting.result().proc.wait()
