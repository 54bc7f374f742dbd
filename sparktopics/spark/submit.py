"""Detecting spark-submit. The command line asks before it knows that it needs Spark, so pyspark is not imported."""

import os


def is_submitted() -> bool:
    """Whether spark-submit started this process, and so has started its JVM already."""
    return "PYSPARK_GATEWAY_PORT" in os.environ
