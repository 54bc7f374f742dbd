"""The Java and the Python under Spark."""

import sys

import pytest

from sparktopics.spark import runtime

JAVA_21 = "UnsupportedOperationException: sun.misc.Unsafe or java.nio.DirectByteBuffer.<init>(long, int) not available"
JAVA_25 = "java.lang.UnsupportedOperationException: getSubject is not supported"
PYTHON = "PicklingError: Could not serialize object: RecursionError"


@pytest.fixture
def conflict_message(monkeypatch):
    def conflict_message(spark_version, java, python, failure):
        with monkeypatch.context() as patch:
            patch.setattr(runtime.pyspark, "__version__", spark_version)
            patch.setattr(runtime, "_java_version", lambda: java)
            patch.setattr(sys, "version_info", python)
            return runtime.version_conflict_message(failure)

    return conflict_message


@pytest.mark.parametrize(
    ("spark_version", "java", "python", "failure", "cause"),
    [
        ("3.5.7", 21, (3, 11), JAVA_21, "Java 21 is too new for Spark 3.5.7, which runs on Java 17 at most."),
        ("4.0.1", 25, (3, 11), JAVA_25, "Java 25 is too new for Spark 4.0.1, which runs on Java 21 at most."),
        ("3.5.7", 17, (3, 14), PYTHON, "Python 3.14 is too new for Spark 3.5.7, which runs on Python 3.11 at most."),
    ],
)
def test_a_java_or_python_that_is_too_new_is_named(conflict_message, spark_version, java, python, failure, cause):
    assert conflict_message(spark_version, java, python, failure).startswith(cause)


def test_a_supported_java_and_python_are_not_blamed(conflict_message):
    assert conflict_message("4.3.0", 25, (3, 14), JAVA_25 + PYTHON) is None


def test_a_newer_java_and_python_are_not_blamed_for_other_failures(conflict_message):
    assert conflict_message("3.5.7", 25, (3, 14), "No space left on device") is None


def test_the_version_of_the_java_in_use_is_found(spark):
    assert runtime._java_version() == int(spark._jvm.System.getProperty("java.specification.version"))
