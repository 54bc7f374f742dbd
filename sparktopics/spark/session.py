"""Finding the caller's Spark session, or starting one.

sparktopics needs a *classic* session, whose driver is this process. Spark Connect has no RDDs or broadcasts.
"""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sparktopics.errors import SettingsError
from sparktopics.spark.jvm import launch_jvm
from sparktopics.spark.machine import machine_memory
from sparktopics.spark.runtime import version_conflict_message
from sparktopics.spark.submit import is_submitted


@dataclass(frozen=True)
class LocalSessionConstants:
    """The sizes that a session in local mode starts with, unless the user sets them."""

    #: The share of the machine's memory for the JVM's heap. More caches more of the corpus, but the Python workers
    #: live outside the JVM and need the rest.
    heap_share: float = 0.25
    #: A task's result up to this size skips the block manager. Higher saves a copy of larger models' statistics, but
    #: it must fit in one of Spark's messages.
    max_direct_result: str = "100m"
    #: The buffer between the JVM and a Python worker. Larger takes fewer system calls, and more memory for each task.
    buffer_bytes: int = 2**20
    #: Room for the JVM's compiled code. With too little, it stops compiling; more reserves more address space.
    code_cache: str = "240m"


LOCAL_SESSION = LocalSessionConstants()

_COMMON_SETTINGS = {"spark.app.name": "sparktopics", "spark.ui.showConsoleProgress": "false"}
_LOOPBACK_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
_LOCAL_SETTINGS = _LOOPBACK_SETTINGS | {
    # A round's model and statistics never leave the machine, so they need no compressing and no block manager.
    "spark.broadcast.compress": "false",
    "spark.task.maxDirectResultSize": LOCAL_SESSION.max_direct_result,
    "spark.buffer.size": str(LOCAL_SESSION.buffer_bytes),
    "spark.python.unix.domain.socket.enabled": "true",
    "spark.python.unix.domain.socket.dir": "/tmp",
}
_LOCAL_JAVA_OPTIONS = (
    # The JVM only moves data, and its optimising compiler would take a core from the workers.
    "-XX:TieredStopAtLevel=1",
    f"-XX:ReservedCodeCacheSize={LOCAL_SESSION.code_cache}",
    "-XX:+ExitOnOutOfMemoryError",  # or a job waits for ever on the result that did not fit
)
_CONNECT_REFUSAL = (
    "sparktopics cannot run under Spark Connect, which has no RDDs or broadcasts. It needs a classic session: run it "
    "on the cluster with spark-submit, or unset SPARK_REMOTE, spark.remote and spark.api.mode. "
    "open_library and its model work anywhere."
)


def refuse_connect(settings: Mapping[str, str]) -> None:
    """Raise SettingsError if these Spark `settings`, or the environment, ask for Spark Connect."""
    is_requested = (
        "spark.remote" in settings
        or settings.get("spark.api.mode", "").lower() == "connect"
        or settings.get("spark.master", "").startswith("sc://")
    )
    if is_requested or _environment_uses_connect():
        raise SettingsError(_CONNECT_REFUSAL)


def _environment_uses_connect() -> bool:
    return "SPARK_REMOTE" in os.environ or "SPARK_CONNECT_MODE_ENABLED" in os.environ


def check_classic(source: object) -> None:
    """Raise SettingsError if `source` is a DataFrame or a session of Spark Connect."""
    if type(source).__module__.startswith("pyspark.sql.connect"):
        raise SettingsError(_CONNECT_REFUSAL)


def running_session() -> SparkSession | None:
    """Return the classic session that is running in this process, or None."""
    # A local Connect server has a context too, which is not ours to use.
    if SparkContext._active_spark_context is None or _environment_uses_connect():
        return None
    return SparkSession.builder.getOrCreate()


def get_or_start_session() -> SparkSession:
    """Return the running session, or start one with our defaults.

    Raises:
        SettingsError: The environment asks for Spark Connect.
        SparkTopicsError: As for `start_session`.
    """
    refuse_connect({})
    return running_session() or start_session({})


def start_session(settings: Mapping[str, str]) -> SparkSession:
    """Start a session, which is local and bound to loopback unless a master is named.

    Args:
        settings: Spark's settings, by full name. They beat our defaults, but not what was given to spark-submit.

    Raises:
        SettingsError: Spark refuses the settings, or Java or Python is too new for it.
        SparkTopicsError: The JVM did not start.
    """
    try:
        if is_submitted():
            conf = _submitted_conf(settings)
        else:
            conf = SparkConf(loadDefaults=False).setAll(list((_defaults(settings) | dict(settings)).items()))
            launch_jvm(conf)
        return SparkSession.builder.config(conf=conf).getOrCreate()
    except Py4JJavaError as error:
        conflict = version_conflict_message(str(error))
        raise SettingsError(conflict or f"Spark cannot start: {error.java_exception.getMessage()}") from None
    except PySparkException as error:
        conflict = version_conflict_message(str(error))
        raise SettingsError(conflict or f"Spark cannot start: {error}") from None


def _submitted_conf(settings: Mapping[str, str]) -> SparkConf:
    """Return what spark-submit was given, with its gaps filled from `settings` and then from our defaults."""
    SparkContext._ensure_initialized()
    conf = SparkConf()
    defaults = {"spark.log.level": "ERROR"} | _COMMON_SETTINGS
    if re.fullmatch(r"local(\[.*)?", conf.get("spark.master", "local")):
        defaults |= _LOOPBACK_SETTINGS
    for name, value in (defaults | dict(settings)).items():
        conf.setIfMissing(name, value)
    return conf


def _defaults(settings: Mapping[str, str]) -> dict[str, str]:
    """Return our defaults for a JVM that we launch. In local mode, also set the variables that it will inherit."""
    master = settings.get("spark.master", "local[*]")
    java_options = [f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}"]
    defaults = _COMMON_SETTINGS | {"spark.master": master}
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        java_options += _LOCAL_JAVA_OPTIONS
        if "GC" not in settings.get("spark.driver.extraJavaOptions", ""):
            java_options.append("-XX:+UseParallelGC")  # G1 cannot move large arrays, so blocks fragment a small heap
        defaults |= _LOCAL_SETTINGS
        if "SPARK_DRIVER_MEMORY" not in os.environ:
            heap_gigabytes = max(1, round(machine_memory() / 2**30 * LOCAL_SESSION.heap_share))
            defaults["spark.driver.memory"] = f"{heap_gigabytes}g"
    return defaults | {"spark.driver.defaultJavaOptions": " ".join(java_options)}
