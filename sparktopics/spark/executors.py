"""Checking that the executors' Python has what the driver's has."""

import sys
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version

from pyspark.sql import SparkSession

from sparktopics.errors import SettingsError
from sparktopics.text.analyser import TOOLS
from sparktopics.version import VERSION

#: These need only be there; but pickled arrays pass between driver and workers, so NumPy's major version must agree.
_NEEDED = ("numba", "pandas", "platformdirs", "pyarrow", "pydantic", "pymorphy3", "regex", "scipy")


def is_local(spark: SparkSession) -> bool:
    return spark.sparkContext._jsc.sc().isLocal()


def check_executors(spark: SparkSession, tools: Sequence[str] = TOOLS) -> None:
    """Text `tools` of another version would give other terms."""
    context = spark.sparkContext
    if is_local(spark) and context.pythonExec == sys.executable:
        return
    wanted = {"sparktopics": VERSION, "numpy": version("numpy").partition(".")[0]}
    wanted |= {tool: version(tool) for tool in tools} | dict.fromkeys(_NEEDED, "")

    def problem(_: int) -> str:
        """It travels whole and refers to nothing of ours, which may be just what is missing."""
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
    if found := max(context.parallelize(range(tasks), tasks).map(problem).collect()):
        raise SettingsError(
            f"An executor's Python, {found}. Ship the driver's environment with --archives, or install it on every "
            "machine, and set spark.pyspark.python to its Python."
        )
