import pytest

from sparktopics import SparkTopicsError
from sparktopics.spark.failures import explained_failures


def test_a_mistaken_call_to_a_living_jvm_is_not_taken_for_lack_of_memory(spark):
    with pytest.raises(SparkTopicsError, match=r"Spark failed: .*does not exist"), explained_failures():
        spark._jsparkSession.noSuchMethod()
