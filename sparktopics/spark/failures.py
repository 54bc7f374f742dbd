"""Spark's failures, in a few lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException

from sparktopics.errors import InputError, SparkTopicsError

_UNREADABLE = re.compile(r"(?:while reading file|Could not read footer for file:?) (\S+?)\.?\s")
_CAUSE = re.compile(r"^(?:Caused by: |: )?([\w.]+(?:Error|Exception)\b.*)", re.MULTILINE)


@contextmanager
def explained_failures() -> Iterator[None]:
    """The original stays attached as the cause, for Python callers."""
    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        text = str(error)
        cause = (_CAUSE.findall(text) or [text.strip().partition("\n")[0]])[-1][:500]
        is_cut_off = not isinstance(error, Py4JJavaError | PySparkException)
        is_gone = is_cut_off or "SparkContext was shut down" in text
        if is_gone or "OutOfMemoryError" in text:
            problem = "stopped, which most often means that it ran" if is_gone else "ran"
            advice = "Raise spark.driver.memory (spark.executor.memory on a cluster), or --partitions."
            raise SparkTopicsError(f"Spark {problem} out of memory. {advice}") from error
        if unreadable := _UNREADABLE.search(text):
            raise InputError(f"{unreadable[1]} cannot be read: {cause}") from error
        raise SparkTopicsError(f"Spark failed: {cause}") from error
    except OSError as error:
        raise SparkTopicsError(f"A file could not be read or written: {error}") from error
