"""Spark's failures, in a few lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import PickleError

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import Column
from pyspark.sql import functions as F

from sparktopics import errors
from sparktopics.errors import InputError, SettingsError, SparkTopicsError
from sparktopics.spark.runtime import version_conflict_message
from sparktopics.spark.session import running_session

_OURS = re.compile(r"sparktopics\.errors\.(InputError|SettingsError): (.*?)(?: SQLSTATE: \w+)?$", re.MULTILINE)
_UNREADABLE = re.compile(
    r"(?:while reading file|footer for file:?|read value at .* in file) (?:\w+\{path=)?(\S+?)[.;]?\s"
)
_CAUSE = re.compile(r"^(?:Caused by: |: )?([\w.]+(?:Error|Exception)\b.*)", re.MULTILINE)
_WRONG_PYTHON = re.compile(r"Cannot run program.*|Python in worker has different version.*")
_SECRET_NAME = re.compile(r"(?i)(secret|password|token|credential|key\b|\.sas\.)(?!.*(provider|path|file|type))")
_SHORTEST_SECRET = 8
_MORE_MEMORY = "Raise spark.driver.memory (spark.executor.memory on a cluster), or --partitions."


def failing_column(kind: type[SparkTopicsError], message: Column) -> Column:
    """An expression that fails its job, in the way that this exception would from a Python worker."""
    return F.raise_error(F.concat(F.lit(f"{kind.__module__}.{kind.__name__}: "), message))


@contextmanager
def explained_failures() -> Iterator[None]:
    """The original stays attached as the cause, for Python callers."""
    try:
        yield
    except (Py4JError, PySparkException, PickleError, ConnectionError, SparkTopicsError, OSError) as error:
        secrets = _secrets()
        explained = error if isinstance(error, SparkTopicsError) else _explained(error, is_gone=secrets is None)
        for secret in secrets or ():
            explained.args = (str(explained).replace(secret, "***"),)
        if explained is error:
            raise
        raise explained from error


def _explained(error: Exception, is_gone: bool) -> SparkTopicsError:
    if isinstance(error, OSError) and not isinstance(error, ConnectionError):
        return SparkTopicsError(f"A file could not be read or written: {error}")
    text = str(error)
    cause = errors.without_secrets((_CAUSE.findall(text) or [text.strip().partition("\n")[0]])[-1])[:500]
    if ours := _OURS.search(text):
        return getattr(errors, ours[1])(ours[2])
    if newer := version_conflict_message(f"{type(error).__name__}: {text}"):
        return SettingsError(f"{newer}\nSpark said: {cause}")
    if is_gone or "SparkContext was shut down" in text:
        return SparkTopicsError(f"Spark stopped, which most often means that it ran out of memory. {_MORE_MEMORY}")
    if "OutOfMemoryError" in text:
        return SparkTopicsError(f"Spark ran out of memory. {_MORE_MEMORY}")
    if python := _WRONG_PYTHON.search(text):
        advice = "Set spark.pyspark.python to a Python of the driver's version that every executor has."
        return SettingsError(f"The executors cannot start their Python: {python[0][:200]}\n{advice}")
    if unreadable := _UNREADABLE.search(text):
        return InputError(f"{unreadable[1]} cannot be read: {cause}")
    return SparkTopicsError(f"Spark failed: {cause}")


def _secrets() -> list[str] | None:
    """The values of settings whose names say that they are secret. None if there is no JVM that answers."""
    try:
        if not (spark := running_session()):
            return None
        settings = spark._jvm.scala.collection.JavaConverters.mapAsJavaMap(spark._jsparkSession.conf().getAll())  # type: ignore[union-attr]
        found = [settings[name] for name in settings if _SECRET_NAME.search(name)]
    except (Py4JError, ConnectionError):
        return None
    return [value for value in found if len(value) >= _SHORTEST_SECRET]
