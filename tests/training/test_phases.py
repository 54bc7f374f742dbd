from sparktopics.training.phases import has_settled


def test_no_more_rounds_than_the_patience_cannot_have_settled():
    assert not has_settled([100, 100], 0.01, patience=2)


def test_a_gain_after_a_setback_has_not_settled():
    assert not has_settled([100, 105, 97], 0.01, patience=2)


def test_gains_under_the_tolerance_have_settled():
    assert has_settled([100, 99.5, 99], 0.01, patience=2)
