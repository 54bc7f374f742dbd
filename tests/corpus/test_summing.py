from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from sparktopics.corpus import summing


@pytest.mark.parametrize("max_direct_tasks", [0, 4])
@pytest.mark.parametrize("value", [0, 200, 2**31, 2**61])
def test_sums_outgrow_the_types_that_they_travel_in(spark, monkeypatch, max_direct_tasks, value):
    monkeypatch.setattr(summing, "SUMMING", replace(summing.SUMMING, max_direct_tasks=max_direct_tasks))
    matrix = np.eye(5, 300, 290, np.int64) * value
    data = spark.sparkContext.parallelize(range(6), 6)
    total, signed = summing.sum_partitions(data, lambda part: [sparse.csr_array(matrix), np.array([-sum(part)])])
    np.testing.assert_array_equal(total.toarray(), 2 * matrix)
    assert signed.tolist() == [-15]
