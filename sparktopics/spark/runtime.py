"""Whether the Java and the Python in use suit the Spark in use."""

import locale
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession

from sparktopics.errors import InputError
from sparktopics.storage.local import LocalLocation
from sparktopics.storage.location import Location

#: From each release of Spark on: the newest Java, and the newest Python, that its documentation names.
_NEWEST = {(3, 5): (17, (3, 11)), (4, 0): (21, (3, 13)), (4, 1): (21, (3, 14)), (4, 2): (25, (3, 14))}
#: What a newer Java throws where it has withdrawn what Spark, Hadoop or Arrow use.
_JAVA_SIGNS = re.compile(
    r"getSubject|sun\.misc\.Unsafe|DirectByteBuffer|Security ?Manager|class file major version"
    r"|(IllegalAccess|NoSuchMethod|NoClassDefFound|ExceptionInInitializer)Error|InaccessibleObjectException"
)
#: What PySpark throws under a newer Python.
_PYTHON_SIGNS = re.compile(r"Pickl(e|ing)Error|No module named '(distutils|typing\.io)|worker exited unexpectedly")


def version_conflict_message(failure: str) -> str | None:
    """A sentence that names Java or Python as the cause of `failure`, if it is.

    Newer ones often work, so they are not refused beforehand.
    """
    release = tuple(map(int, pyspark.__version__.split(".")[:2]))
    java, python = _NEWEST[max(each for each in _NEWEST if each <= release)]
    spark = f"is too new for Spark {pyspark.__version__}, which runs on"
    if _JAVA_SIGNS.search(failure) and (found := _java_version()) > java:
        return f"Java {found} {spark} Java {java} at most. Set JAVA_HOME to a Java {java}, or install a newer pyspark."
    if _PYTHON_SIGNS.search(failure) and sys.version_info[:2] > python:
        own, newest = (f"Python {major}.{minor}" for major, minor in (sys.version_info[:2], python))
        return f"{own} {spark} {newest} at most. Use that Python, or install a newer pyspark."
    return None


def _java_version() -> int:
    """Of the Java that Spark's scripts start; 0 if that is unknown."""
    java = Path(home, "bin/java") if (home := os.environ.get("JAVA_HOME")) else "java"
    with suppress(OSError, subprocess.SubprocessError):
        said = subprocess.run([java, "-version"], capture_output=True, text=True, timeout=30).stderr
        return int(match[1]) if (match := re.search(r'version "(\d+)', said)) else 0
    return 0


@contextmanager
def utf8_locale() -> Iterator[None]:
    """A JVM that starts within the block spells file names as Python does. It heeds only its locale, not an option."""
    former = os.environ.get("LC_ALL")
    if sys.getfilesystemencoding() == "utf-8":  # as it is in the C locale too, where Java has only ASCII
        os.environ["LC_ALL"] = locale.setlocale(locale.LC_CTYPE) if locale.getencoding() == "UTF-8" else "C.UTF-8"
    try:
        yield
    finally:
        os.environ.pop("LC_ALL", None)
        os.environ.update({} if former is None else {"LC_ALL": former})


def check_name(spark: SparkSession, place: Location) -> None:
    """Raises InputError if a JVM that others started cannot spell this path."""
    is_mangled = "??" in place.uri or "\ufffd" in place.uri  # spark-submit passes arguments through the JVM
    if is_mangled or (isinstance(place, LocalLocation) and not place.uri.isascii()):
        jvm: Any = spark._jvm
        if jvm.System.getProperty("sun.jnu.encoding") in ("ANSI_X3.4-1968", "US-ASCII"):
            raise InputError(
                f"Spark cannot name {place}, because its Java was started in a locale that has only ASCII. "
                "Start it with LC_ALL=C.UTF-8."
            )
