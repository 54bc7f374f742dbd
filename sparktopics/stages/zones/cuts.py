"""Cutting the topics into zones by their Dirichlet prior, alpha.

The sorted alphas form a curve that is often S-shaped. A cubic is fitted to find its inflection, and each half is cut
at its knee: the point farthest from the chord between its ends.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Shape = Literal["s_shaped", "no_inflection", "flat", "too_few_topics"]
_POINTS_FOR_A_CUBIC = 4


@dataclass(frozen=True)
class ZoneCuts:
    """The values of alpha at which the zones meet. A topic at a cut is in the middle zone."""

    shape: Shape  # of the curve; with the last two, every topic is in the middle zone
    low_below: float
    high_above: float
    inflection: float | None = None  # a rank among the sorted alphas, from 0

    @staticmethod
    def find(alpha: NDArray[Any]) -> "ZoneCuts":
        """Find the cuts for the priors `alpha` (K), in any order."""
        curve = np.sort(alpha).astype(np.float64)
        lowest, highest = float(curve[0]), float(curve[-1])
        if len(curve) < _POINTS_FOR_A_CUBIC:
            return ZoneCuts("too_few_topics", lowest, highest)
        if highest - lowest <= 1e-6 * highest:
            return ZoneCuts("flat", lowest, highest)

        last = len(curve) - 1
        _, _, square, cube = np.asarray(fitted_cubic(curve / highest).coef, np.float64)
        inflection = -square / (3 * cube) * last if abs(cube) > 1e-9 else np.inf
        if 0.5 < inflection < last - 0.5:
            middle = round(inflection)
            return ZoneCuts(
                "s_shaped", _lower_knee(curve[: middle + 1]), _upper_knee(curve[middle:]), float(inflection)
            )

        low, high = _lower_knee(curve), _upper_knee(curve)
        return ZoneCuts("no_inflection", low, high) if low <= high else ZoneCuts("no_inflection", lowest, highest)

    def is_low(self, alpha: NDArray[Any]) -> NDArray[np.bool_]:
        """Mark the priors that are in the low zone."""
        return alpha < self.low_below

    def names(self, alpha: NDArray[Any]) -> NDArray[np.str_]:
        """Return `low`, `middle` or `high` for each prior."""
        return np.select([self.is_low(alpha), alpha > self.high_above], ["low", "high"], "middle")


def fitted_cubic(curve: NDArray[Any]) -> np.polynomial.Polynomial:
    """Fit a cubic in the rank to sorted values. Its coefficients are those for ranks scaled to run from 0 to 1."""
    return np.polynomial.Polynomial.fit(np.arange(len(curve)), curve.astype(np.float64), 3, window=[0, 1])


def _lower_knee(curve: NDArray[np.float64]) -> float:
    """The value farthest above the chord between the curve's ends; the first, if none is above."""
    height = curve - np.linspace(curve[0], curve[-1], len(curve))
    return float(curve[height.argmax() if height.max() > 1e-9 * np.abs(curve).max() else 0])


def _upper_knee(curve: NDArray[np.float64]) -> float:
    """The value farthest below that chord; the last, if none is below."""
    return -_lower_knee(-curve[::-1])
