from corpora import rows_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparktopics.kernels.rng import split_in_half

dense_bags = arrays(
    int, st.tuples(st.integers(1, 5), st.integers(1, 20)), elements=st.sampled_from([0, 0, 0, 1, 2, 7, 300])
)
seeds = st.integers(0, 2**62)


@given(dense_bags, seeds)
def test_a_half_lies_within_its_document(dense, seed):
    bags = rows_of(dense)
    half = split_in_half(bags, seed)
    assert (half >= 0).all()
    assert (half <= bags.data).all()


@given(dense_bags, seeds)
def test_a_document_splits_alike_alone_and_after_others(dense, seed):
    bags = rows_of(dense)
    last_alone = split_in_half(bags.slice_rows(bags.n_rows - 1, bags.n_rows), seed)
    assert last_alone.tolist() == split_in_half(bags, seed)[bags.indptr[-2] :].tolist()
