import pytest
from corpora import inferred_batch
from samples import GAMMA

from sparktopics.stages.strays.by_zones import judge_by_zones


def test_a_stray_holds_low_topics_only():
    # gamma is [9.6, .75, .5], [9.6, .25, 1], [.1, 10.25, .5] and [.6, .75, .5]: the last holds nothing.
    tokens = [[9.5, 0.5, 0], [9.5, 0, 0.5], [0, 10, 0], [0.5, 0.5, 0]]
    verdicts = judge_by_zones(GAMMA, inferred_batch(tokens, tokens))
    assert verdicts.is_stray.tolist() == [True, False, False, False]
    assert verdicts.scores == pytest.approx([0.95, 0.95, 0, 0.5])
