"""Where topics lie on the report's map."""

import numpy as np
import pytest

from sparktopics.topics.topic_map import map_positions


def test_the_map_keeps_families_together_whatever_the_tree_says():
    family = np.arange(40) % 4
    noise = np.random.default_rng(0).random((40, 40)) / 20
    similarities = np.where(family == family[:, None], 0.6, 0.1) * (1 - np.eye(40)) + noise
    flat_paths = np.arange(40, dtype=np.int32)[:, None]
    plane = map_positions(similarities.astype(np.float32), flat_paths)
    distances = np.linalg.norm(plane - plane[:, None], axis=2) + 9 * np.eye(40)
    assert (family[distances.argmin(1)] == family).mean() >= 0.9
    assert np.abs(plane).max() == pytest.approx(1)
