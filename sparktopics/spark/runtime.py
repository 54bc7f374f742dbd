"""Whether the Java, the Python and the locale in use suit the Spark in use."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pyspark
from pyspark.sql import SparkSession

from sparktopics.errors import InputError
from sparktopics.storage.local import LocalLocation
from sparktopics.storage.location import Location


class _Supported(NamedTuple):
    """The newest Java and Python that the documentation of a release of Spark names."""

    java: int
    python: tuple[int, int]


#: By release of Spark. A release that is not listed takes the last entry before it.
_SUPPORTED = {
    (3, 5): _Supported(java=17, python=(3, 11)),
    (4, 0): _Supported(java=21, python=(3, 13)),
    (4, 1): _Supported(java=21, python=(3, 14)),
    (4, 2): _Supported(java=25, python=(3, 14)),
}
#: What a newer Java throws where it has withdrawn what Spark, Hadoop or Arrow use.
_NEWER_JAVA_FAILURE = re.compile(
    r"getSubject|sun\.misc\.Unsafe|DirectByteBuffer|Security ?Manager|class file major version"
    r"|(IllegalAccess|NoSuchMethod|NoClassDefFound|ExceptionInInitializer)Error|InaccessibleObjectException"
)
#: What PySpark throws under a newer Python.
_NEWER_PYTHON_FAILURE = re.compile(
    r"Pickl(e|ing)Error|No module named '(distutils|typing\.io)|worker exited unexpectedly"
)


def version_conflict_message(failure: str) -> str | None:
    """Explain a failure that comes of a Java or a Python that is too new for this Spark.

    Newer ones often work, so they are not refused beforehand.

    Args:
        failure: The text of an exception, or what the JVM printed.

    Returns:
        The cause and its remedy, or None if the failure has another cause.
    """
    release = tuple(map(int, pyspark.__version__.split(".")[:2]))
    supported = _SUPPORTED[max(each for each in _SUPPORTED if each <= release)]
    too_new = f"is too new for Spark {pyspark.__version__}, which runs on"
    if _NEWER_JAVA_FAILURE.search(failure):
        java = _java_version()
        if java > supported.java:
            newest = f"Java {supported.java}"
            return f"Java {java} {too_new} {newest} at most. Set JAVA_HOME to a {newest}, or install a newer pyspark."
    python = sys.version_info[:2]
    if _NEWER_PYTHON_FAILURE.search(failure) and python > supported.python:
        own = "Python {}.{}".format(*python)
        newest = "Python {}.{}".format(*supported.python)
        return f"{own} {too_new} {newest} at most. Use that Python, or install a newer pyspark."
    return None


def _java_version() -> int:
    """Return the major version of the Java that Spark's scripts start, or 0 if that is unknown."""
    home = os.environ.get("JAVA_HOME")
    java = Path(home, "bin/java") if home else "java"
    try:
        printed = subprocess.run([java, "-version"], capture_output=True, text=True, timeout=30).stderr
    except (OSError, subprocess.SubprocessError):
        return 0
    match = re.search(r'version "(\d+)', printed)
    return int(match[1]) if match else 0


def check_path_encoding(spark: SparkSession, location: Location) -> None:
    """Raise InputError if the path of `location` is not ASCII, and others started the JVM in an ASCII locale."""
    is_mangled = "??" in location.uri or "\ufffd" in location.uri  # spark-submit passes arguments through the JVM
    needs_unicode = isinstance(location, LocalLocation) and not location.uri.isascii()
    if is_mangled or needs_unicode:
        jvm: Any = spark._jvm
        if jvm.System.getProperty("sun.jnu.encoding") in ("ANSI_X3.4-1968", "US-ASCII"):
            raise InputError(
                f"Spark cannot name {location}, because its Java was started in a locale that has only ASCII. "
                "Start it with LC_ALL=C.UTF-8."
            )
