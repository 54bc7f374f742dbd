import pytest

from sparktopics import SettingsError
from sparktopics.spark import executors


@pytest.fixture(autouse=True)
def as_on_a_cluster(monkeypatch):
    monkeypatch.setattr(executors, "is_local", lambda _: False)


def test_executors_like_the_driver_are_accepted(spark):
    executors.check_executors(spark)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("VERSION", "0.0.1", "has sparktopics .*, but the driver's has 0.0.1"),
        ("_REQUIRED_PACKAGES", ["absent"], "lacks absent"),
    ],
)
def test_executors_that_differ_from_the_driver_are_refused(spark, monkeypatch, name, value, message):
    monkeypatch.setattr(executors, name, value)
    with pytest.raises(SettingsError, match=f"{message}.*spark.pyspark.python"):
        executors.check_executors(spark)
