import numpy as np

from sparktopics.corpus.tokenising import CopyCounter


def test_copies_are_counted_across_batches():
    copies = CopyCounter(max_copies=3)
    copies.count(np.array([0.125, 0.25, 0.25]))
    _, counted = copies.count(np.array([0.25, 0.25, 0.5]))
    assert counted.tolist() == [0, 2]


def test_each_copy_gets_a_sample_key_of_its_own_below_the_next_texts():
    sample_keys, _ = CopyCounter().count(np.array([0.75] * 32 + [0.75 + 2.0**-48]))
    assert (np.diff(sample_keys) > 0).all()
