import numpy as np
import pytest

from sparktopics.stages.zones.cuts import Zones


def zones(alpha):
    alpha = np.array(alpha, np.float32)
    found = Zones.of(alpha)
    return found.shape, "".join(name[0] for name in found.names(alpha))


def test_an_s_curve_is_cut_at_its_vertices():
    # Symmetric about rank 4. The left chord is 1, 3.25, 5.5, 7.75, 10, and 9 stands 3.5 above it, the most.
    assert zones([1, 5, 9, 9.5, 10, 10.5, 11, 15, 19]) == ("s_shaped", "llmmmmmhh")
    assert Zones.of(np.array([1, 5, 9, 9.5, 10, 10.5, 11, 15, 19])).inflection == pytest.approx(4)


def test_the_order_of_topics_does_not_matter():
    assert zones([19, 1, 10, 5, 15, 9, 9.5, 10.5, 11]) == ("s_shaped", "hlmlhmmmm")


def test_a_curve_that_only_bends_up_has_no_low_zone():
    assert zones([1 + rank**2 for rank in range(7)]) == ("no_inflection", "mmmmhhh")


def test_a_curve_that_only_bends_down_has_no_high_zone():
    assert zones([50 - (6 - rank) ** 2 for rank in range(7)]) == ("no_inflection", "lllmmmm")


@pytest.mark.parametrize(
    ("alpha", "shape"),
    [([1], "too_few_topics"), ([1, 2, 9], "too_few_topics"), ([2] * 6, "flat"), (range(1, 9), "no_inflection")],
)
def test_without_a_bend_every_topic_is_in_the_middle(alpha, shape):
    assert zones(alpha) == (shape, "m" * len(alpha))
