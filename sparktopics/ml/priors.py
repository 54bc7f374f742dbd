"""Reading MLlib's *concentrations* as the Dirichlet priors of a model.

`docConcentration` gives alpha, the prior of a document's mixture, and `topicConcentration` gives beta, the prior of a
topic's terms.
"""

import numpy as np
from numpy.typing import NDArray

from sparktopics.errors import SettingsError
from sparktopics.ml.params import TopicParams
from sparktopics.topics.priors import Priors

#: MLlib's value for a concentration that is left to the implementation.
_AUTOMATIC = -1
#: The kernels need priors above 0, while MLlib's online optimizer allows 0.
_MIN_PRIOR = 1e-6


def priors_of(params: TopicParams) -> Priors:
    """Translate an estimator's concentrations into priors.

    Args:
        params: The estimator.

    Returns:
        The priors, with None for one that is left to training.

    Raises:
        SettingsError: A concentration is negative or not finite, or `docConcentration` has neither 1 nor k entries.
    """
    doc_concentration = _given_concentration(params, "docConcentration")
    topic_concentration = _given_concentration(params, "topicConcentration")
    k = params.getK()
    if doc_concentration is not None and len(doc_concentration) not in (1, k):
        raise SettingsError(
            f"docConcentration has {len(doc_concentration)} entries, but must have 1, or one for each of {k} topics."
        )

    # optimizeDocConcentration is true by default, but a given prior is learnt only if the user asks for that too.
    may_learn_given = params.isSet(params.optimizeDocConcentration) and not _is_em(params)
    learns_alpha = params.getOptimizeDocConcentration() and (doc_concentration is None or may_learn_given)
    alpha = None
    if doc_concentration is not None or not learns_alpha:
        alpha = _pseudo_counts(fixed_concentration(params), params).astype(np.float32)
    beta = None if topic_concentration is None else float(_pseudo_counts(topic_concentration, params)[0])
    return Priors(alpha, learns_alpha, beta)


def fixed_concentration(params: TopicParams) -> NDArray[np.float64]:
    """Return the `docConcentration` of each of the k topics, as `params` give it or else by MLlib's default.

    Raises:
        SettingsError: The concentration is negative or not finite.
    """
    k = params.getK()
    given = _given_concentration(params, "docConcentration")
    if given is not None:
        return np.resize(given, k)
    return np.full(k, 50 / k + 1 if _is_em(params) else 1 / k)


def _given_concentration(params: TopicParams, name: str) -> NDArray[np.float64] | None:
    """Return the checked entries of the parameter `name`, or None if it is unset or automatic."""
    if not params.isSet(name):
        return None
    values = np.atleast_1d(np.array(params.getOrDefault(name), np.float64))
    if values.tolist() == [_AUTOMATIC]:
        return None
    if not (np.isfinite(values) & (values >= 0)).all():
        raise SettingsError(f"{name} cannot be {params.getOrDefault(name)}. It is from 0, or -1 for automatic.")
    return values


def _is_em(params: TopicParams) -> bool:
    return params.getOptimizer().lower() == "em"


def _pseudo_counts(concentration: NDArray[np.float64], params: TopicParams) -> NDArray[np.float64]:
    """Return what `concentration` adds to each count under the optimizer that `params` name."""
    # MLlib's em takes the posterior's mode, where a concentration c, which it needs above 1, adds c - 1 to a count.
    if _is_em(params) and concentration.min() > 1:
        concentration = concentration - 1
    return np.maximum(concentration, _MIN_PRIOR)
