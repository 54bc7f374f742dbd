"""MLlib's concentrations as a model's priors."""

import numpy as np

from sparktopics.errors import SettingsError
from sparktopics.ml.params import TopicParams
from sparktopics.topics.priors import Priors

_AUTOMATIC = -1
#: The kernels need priors above 0, which MLlib's online optimizer allows.
_LEAST = 1e-6


def priors_of(params: TopicParams) -> Priors:
    """Raises SettingsError for a concentration that is negative or not finite, or has neither 1 nor k entries."""
    alpha, beta = (_given(params, name) for name in ("docConcentration", "topicConcentration"))
    k, is_em = params.getK(), _is_em(params)
    is_decided = params.isSet(params.optimizeDocConcentration)
    learns = params.getOptimizeDocConcentration() and (alpha is None or (is_decided and not is_em))
    if alpha is not None and len(alpha) not in (1, k):
        raise SettingsError(
            f"docConcentration has {len(alpha)} entries, but must have 1, or one for each of {k} topics."
        )
    alpha = None if alpha is None and learns else fixed_concentration(params)
    return Priors(
        None if alpha is None else _pseudo_counts(alpha, is_em).astype(np.float32),
        learns,
        None if beta is None else float(_pseudo_counts(beta, is_em)[0]),
    )


def _given(params: TopicParams, name: str) -> np.ndarray | None:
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


def _pseudo_counts(concentration: np.ndarray, is_em: bool) -> np.ndarray:
    """MLlib's em takes the posterior's mode, where a concentration c, which it needs above 1, adds c - 1 to a count."""
    return np.maximum(concentration - (is_em and concentration.min() > 1), _LEAST)


def fixed_concentration(params: TopicParams) -> np.ndarray:
    """The docConcentration of each topic, where it is not learnt."""
    given, k = _given(params, "docConcentration"), params.getK()
    return np.resize((50 / k + 1 if _is_em(params) else 1 / k) if given is None else given, k)  # or MLlib's default
