"""Turning Spark's stack traces into our own errors: a few lines that give the cause and a remedy, and no secrets."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import PickleError
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import Column
from pyspark.sql import functions as F

from sparktopics import errors
from sparktopics.errors import InputError, SettingsError, SparkTopicsError
from sparktopics.spark.runtime import version_conflict_message
from sparktopics.spark.session import running_session

#: One of our errors, as Spark quotes it from a worker or from `failing_column`.
_OUR_ERROR = re.compile(r"sparktopics\.errors\.(InputError|SettingsError): (.*?)(?: SQLSTATE: \w+)?$", re.MULTILINE)
_UNREADABLE_FILE = re.compile(
    r"(?:while reading file|footer for file:?|read value at .* in file) (?:\w+\{path=)?(\S+?)[.;]?\s"
)
#: A line of a stack trace that names an exception. The last is the root cause.
_CAUSE = re.compile(r"^(?:Caused by: |: )?([\w.]+(?:Error|Exception)\b.*)", re.MULTILINE)
_WRONG_PYTHON = re.compile(r"Cannot run program.*|Python in worker has different version.*")
_SECRET_NAME = re.compile(r"(?i)(secret|password|token|credential|key\b|\.sas\.)(?!.*(provider|path|file|type))")
#: Shorter values are not masked. Lower hides short secrets too, but also blanks words such as "true" in messages.
_MIN_SECRET_LENGTH = 8
_MEMORY_ADVICE = "Raise spark.driver.memory (spark.executor.memory on a cluster), or --partitions."


def failing_column(kind: type[SparkTopicsError], message: Column) -> Column:
    """Return an expression that fails its job, so that `explained_failures` raises a `kind` with this `message`."""
    return F.raise_error(F.concat(F.lit(f"{kind.__module__}.{kind.__name__}: "), message))


@contextmanager
def explained_failures() -> Iterator[None]:
    """Turn failures of Spark or of storage within the block into our errors, and mask secret settings in them.

    Raises:
        SparkTopicsError: Or the subclass that fits. The original stays attached as its cause, for Python callers.
    """
    try:
        yield
    except (Py4JError, PySparkException, PickleError, ConnectionError, SparkTopicsError, OSError) as error:
        secrets = _secret_values()
        explained = error if isinstance(error, SparkTopicsError) else _explain(error, is_jvm_gone=secrets is None)
        for secret in secrets or ():
            explained.args = (str(explained).replace(secret, "***"),)
        if explained is error:
            raise
        raise explained from error


def _explain(error: Exception, is_jvm_gone: bool) -> SparkTopicsError:
    """Recognise a failure by its text, and make the error that a user should see."""
    if isinstance(error, OSError) and not isinstance(error, ConnectionError):
        return SparkTopicsError(f"A file could not be read or written: {error}")
    text = str(error)
    cause = _root_cause(text)
    if ours := _OUR_ERROR.search(text):
        class_name, message = ours.groups()
        return getattr(errors, class_name)(message)
    if conflict := version_conflict_message(f"{type(error).__name__}: {text}"):
        return SettingsError(f"{conflict}\nSpark said: {cause}")
    if is_jvm_gone or "SparkContext was shut down" in text:
        return SparkTopicsError(f"Spark stopped, which most often means that it ran out of memory. {_MEMORY_ADVICE}")
    if "OutOfMemoryError" in text:
        return SparkTopicsError(f"Spark ran out of memory. {_MEMORY_ADVICE}")
    if python := _WRONG_PYTHON.search(text):
        advice = "Set spark.pyspark.python to a Python of the driver's version that every executor has."
        return SettingsError(f"The executors cannot start their Python: {python[0][:200]}\n{advice}")
    if unreadable := _UNREADABLE_FILE.search(text):
        return InputError(f"{unreadable[1]} cannot be read: {cause}")
    return SparkTopicsError(f"Spark failed: {cause}")


def _root_cause(trace: str) -> str:
    """Return the beginning of the last exception in a stack trace or, if it names none, of its first line."""
    causes = _CAUSE.findall(trace)
    cause = causes[-1] if causes else trace.strip().partition("\n")[0]
    return errors.without_secrets(cause)[:500]


def _secret_values() -> list[str] | None:
    """Return the values of Spark's settings whose names say that they are secret, or None if no JVM answers."""
    try:
        spark = running_session()
        if not spark:
            return None
        jvm: Any = spark._jvm
        settings = jvm.scala.collection.JavaConverters.mapAsJavaMap(spark._jsparkSession.conf().getAll())
        found = [settings[name] for name in settings if _SECRET_NAME.search(name)]
    except (Py4JError, ConnectionError):
        return None
    return [value for value in found if len(value) >= _MIN_SECRET_LENGTH]
