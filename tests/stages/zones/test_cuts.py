import numpy as np
import pytest

from sparktopics.stages.zones.cuts import ZoneCuts

#: Symmetric about rank 4. The left chord is 1, 3.25, 5.5, 7.75, 10, and 9 stands 3.5 above it, the most.
S_CURVE = [1, 5, 9, 9.5, 10, 10.5, 11, 15, 19]
#: The priors, the shape of their curve, and the first letter of each one's zone.
CASES = {
    "an S is cut at its knees": (S_CURVE, "s_shaped", "llmmmmmhh"),
    "the order does not matter": ([19, 1, 10, 5, 15, 9, 9.5, 10.5, 11], "s_shaped", "hlmlhmmmm"),
    "bending only up gives no low zone": ([1 + rank**2 for rank in range(7)], "no_inflection", "mmmmhhh"),
    "bending only down gives no high zone": ([50 - (6 - rank) ** 2 for rank in range(7)], "no_inflection", "lllmmmm"),
    "one topic": ([1], "too_few_topics", "m"),
    "three topics": ([1, 2, 9], "too_few_topics", "mmm"),
    "equal priors": ([2] * 6, "flat", "mmmmmm"),
    "a straight line": (range(1, 9), "no_inflection", "mmmmmmmm"),
}


@pytest.mark.parametrize(("alpha", "shape", "zones"), CASES.values(), ids=CASES)
def test_priors_are_cut_into_zones(alpha, shape, zones):
    alpha = np.array(alpha, np.float32)
    cuts = ZoneCuts.find(alpha)
    assert cuts.shape == shape
    assert "".join(name[0] for name in cuts.names(alpha)) == zones


def test_the_inflection_is_a_rank():
    assert ZoneCuts.find(np.array(S_CURVE)).inflection == pytest.approx(4)
