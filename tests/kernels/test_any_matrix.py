"""Whatever the counts, every model's round keeps them whole and finite."""

import numpy as np
import pytest
from corpora import rows_of, topics_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparktopics.topics import em, gibbs, vb
from sparktopics.topics.rounds import PartitionState, RoundParams


@st.composite
def problems(draw):
    """Documents x terms, and terms x topics. Any row or column may be empty."""
    documents, terms, topics = (draw(st.integers(1, limit)) for limit in (5, 20, 18))
    counts = st.sampled_from([0, 0, 0, 1, 2, 7, 300])
    return draw(arrays(int, (documents, terms), elements=counts)), draw(arrays(int, (terms, topics), elements=counts))


@pytest.mark.parametrize("kind", ["lda", "plsa", "lda-vb", "lda-gibbs"])
@given(problems())
def test_a_round_gives_each_term_no_more_than_its_tokens(kind, problem):
    bags, counts = problem
    topics = topics_of(counts, kind=kind)
    rule, part = topics.topic_model.forming, PartitionState(rows_of(bags), np.arange(len(bags)) / len(bags))
    if kind == "lda-vb":
        after = vb.maximise(topics, [*vb.advance([part], topics, RoundParams(rule, 0.1, 0, 0))][-1])
    elif kind == "lda-gibbs":
        after = em.maximise(topics, [*gibbs.advance([part], topics, RoundParams(rule, 0.1, 0, 0))][-1])
    else:
        after = em.maximise(topics, em.expect([part.bags], topics, rule, 0.1))
    tokens = after.counts.row_sums()
    assert np.isfinite(after.alpha).all()
    assert (after.alpha > 0).all()
    assert (after.counts.data >= 0).all()
    assert (tokens <= bags.sum(0) * 1.001 + 0.5 * (bags > 0).sum(0)).all()
    if kind != "lda":  # which gives the prior's part only to topics that had the term
        assert tokens == pytest.approx(bags.sum(0), abs=0.5 * len(bags))
    np.testing.assert_allclose(after.weights().sum(0), 1, rtol=1e-3)
