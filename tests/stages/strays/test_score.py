import numpy as np
from samples import TERMS, block_topics, context_for, planted_sample

from sparktopics.stages.strays.stage import StraysStage


def strays_of(sample):
    return StraysStage.fit(context_for(sample)).strays_in(sample)


def test_strays_are_flagged_but_neither_lengths_nor_mixtures():
    rng = np.random.default_rng(0)
    theta = np.eye(8)[rng.integers(0, 8, 2000)]
    theta[:200] = (theta[:200] + theta[200:400]) / 2
    lengths = (10 ** rng.uniform(1, 4, 2000)).astype(int)
    strays = [
        np.bincount([*rng.integers(400, TERMS, size), *rng.integers(0, 400, size // 5)], minlength=TERMS)
        for size in (30, 300)
    ]
    is_stray = strays_of(planted_sample(theta, block_topics(8), lengths, strays))
    assert is_stray[2000:].all()
    assert is_stray[:200].mean() < 0.02
    assert is_stray[:2000][lengths < 30].mean() < 0.02
    assert is_stray[:2000][lengths > 3000].mean() < 0.02


def test_a_small_languages_outlier_is_judged_on_that_languages_own_scale():
    rng = np.random.default_rng(0)
    stray = np.bincount([*rng.integers(400, TERMS, 45), *rng.integers(300, 400, 15)], minlength=TERMS)
    themes = np.append(rng.integers(0, 6, 900), rng.integers(6, 8, 99))
    sample = planted_sample(np.eye(8)[themes], block_topics(8), np.full(999, 60), [stray])
    sample.inferred.documents.language[:] = np.repeat([1, 2], [900, 100])
    assert np.flatnonzero(strays_of(sample)).tolist() == [999]
