"""How MLlib's concentrations are read. Nothing here starts Spark."""

import numpy as np
import pytest

from sparktopics import SettingsError
from sparktopics.ml import LDA
from sparktopics.ml.priors import priors_of


@pytest.mark.parametrize(
    ("params", "alpha", "learns_alpha", "beta"),
    [
        ({}, None, True, None),
        ({"docConcentration": [-1], "topicConcentration": -1}, None, True, None),
        ({"docConcentration": [0.5], "topicConcentration": 0.2}, [0.5, 0.5], False, 0.2),
        ({"docConcentration": [0.5], "optimizeDocConcentration": True}, [0.5, 0.5], True, None),
        ({"optimizeDocConcentration": False}, [0.5, 0.5], False, None),
        ({"docConcentration": [1.5], "topicConcentration": 3, "optimizer": "em"}, [0.5, 0.5], False, 2),
    ],
)
def test_concentrations_mean_what_they_do_in_mllib(params, alpha, learns_alpha, beta):
    priors = priors_of(LDA(k=2, **params))
    assert (None if priors.alpha is None else priors.alpha.tolist()) == alpha
    assert priors.learns_alpha == learns_alpha
    assert priors.beta == beta


@pytest.mark.parametrize(
    ("name", "value"), [("docConcentration", [1, 2, 3]), ("docConcentration", [-2]), ("topicConcentration", np.nan)]
)
def test_an_impossible_concentration_is_refused_by_name(name, value):
    with pytest.raises(SettingsError, match=name):
        priors_of(LDA(k=2, **{name: value}))
