"""Checking that the executors' Python has what the driver's has."""

import sys
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version

from pyspark.sql import SparkSession

from sparktopics.errors import SettingsError
from sparktopics.text.analyser import TOOLS
from sparktopics.version import VERSION

#: The packages that an executor needs in any version.
_REQUIRED_PACKAGES = (
    "msgspec",
    "numba",
    "pandas",
    "platformdirs",
    "pyarrow",
    "pydantic",
    "pymorphy3",
    "regex",
    "scipy",
)


def is_local(spark: SparkSession) -> bool:
    """Whether the session runs in local mode, with its tasks on the driver's machine."""
    return spark.sparkContext._jsc.sc().isLocal()


def check_executors(spark: SparkSession, tools: Sequence[str] = TOOLS) -> None:
    """Check, in one small job, that the executors' Python has the packages that the driver's has.

    Args:
        spark: The session. No job is run if its workers use this very Python.
        tools: The text packages whose versions must agree exactly, since another version would give other terms.

    Raises:
        SettingsError: An executor lacks a package, or has a version that does not agree.
    """
    context = spark.sparkContext
    if is_local(spark) and context.pythonExec == sys.executable:
        return
    # Each is a whole version, a major version, or "" for any. Pickled arrays need the same major version of NumPy.
    wanted = {"sparktopics": VERSION, "numpy": version("numpy").partition(".")[0]}
    wanted |= {tool: version(tool) for tool in tools} | dict.fromkeys(_REQUIRED_PACKAGES, "")

    def find_problem(_: int) -> str:
        """Say what is wrong with this worker's Python, or return an empty string.

        It is nested so that it is pickled whole, and it calls nothing of ours, which may be just what is missing.
        """
        try:
            found = {name: version(name) for name in wanted if name != "sparktopics"}
            from sparktopics.version import VERSION as own  # a copy that came by --py-files has no metadata
        except PackageNotFoundError as error:
            return f"{sys.executable}, lacks {error.name}"
        except ImportError as error:
            return f"{sys.executable}, cannot import sparktopics ({error})"
        for name, theirs in (found | {"sparktopics": own}).items():
            if wanted[name] not in ("", theirs, theirs.partition(".")[0]):
                return f"{sys.executable}, has {name} {theirs}, but the driver's has {wanted[name]}"
        return ""

    tasks = context.defaultParallelism
    problem = max(context.parallelize(range(tasks), tasks).map(find_problem).collect())
    if problem:
        raise SettingsError(
            f"An executor's Python, {problem}. Ship the driver's environment with --archives, or install it on every "
            "machine, and set spark.pyspark.python to its Python."
        )
