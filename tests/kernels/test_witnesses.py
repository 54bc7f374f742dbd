import numpy as np
from corpora import rows_of
from hypothesis import given
from hypothesis import strategies as st

from sparktopics.kernels.witnesses import add_witnesses
from sparktopics.topics.witnesses import NO_WITNESS, Witnesses


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_each_term_keeps_the_lowest_distinct_keys_however_the_documents_are_split(seed, size):
    rng = np.random.default_rng(seed)
    bags = rng.poisson(0.4, (size, 6))
    keys = rng.integers(0, 20, size)
    halves = [Witnesses.none(6), Witnesses.none(6)]
    for first, half in enumerate(halves):
        add_witnesses(rows_of(bags[first::2]), keys[first::2].copy(), half.keys)
    expected = [([*np.unique(keys[uses > 0])] + [NO_WITNESS] * 5)[:5] for uses in bags.T]
    assert halves[0].merged(halves[1]).keys.tolist() == expected
