"""Low, middle and high frequency zones of topics (Liu, Wang, Feng, Zhang and Fang)."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.topics.inference import InferredBatch


@dataclass(frozen=True)
class Zones:
    """Where the sorted alphas are cut. The vertices themselves belong to the middle zone."""

    shape: Literal["s_shaped", "no_inflection", "flat", "too_few_topics"]
    low_below: float
    high_above: float
    inflection: float | None = None  # a rank, from 0

    @staticmethod
    def of(alpha: NDArray[Any]) -> "Zones":
        curve, last = np.sort(alpha).astype(np.float64), len(alpha) - 1
        lowest, highest = float(curve[0]), float(curve[-1])
        if len(curve) < 4:
            return Zones("too_few_topics", lowest, highest)
        if highest - lowest <= 1e-6 * highest:
            return Zones("flat", lowest, highest)
        _, _, square, cube = np.asarray(fitted_cubic(curve / highest).coef, np.float64)
        inflection = -square / (3 * cube) * last if abs(cube) > 1e-9 else np.inf
        if 0.5 < inflection < last - 0.5:
            middle = round(inflection)
            low, high = _vertex(curve[: middle + 1]), -_vertex(-curve[middle:][::-1])
            return Zones("s_shaped", low, high, float(inflection))
        low, high = _vertex(curve), -_vertex(-curve[::-1])
        return Zones("no_inflection", *((low, high) if low <= high else (lowest, highest)))

    def names(self, alpha: NDArray[Any]) -> NDArray[np.str_]:
        return np.select([alpha < self.low_below, alpha > self.high_above], ["low", "high"], "middle")

    def columns(self, inferred: InferredBatch, alpha: NDArray[Any]) -> dict[str, pa.Array]:
        mixtures = inferred.mixtures
        low = mixtures.with_data(mixtures.data * (alpha < self.low_below)[mixtures.indices])
        return {"low_zone_share": inferred.column(np.minimum(low.row_sums(), 1).astype(np.float32))}


def fitted_cubic(curve: NDArray[Any]) -> np.polynomial.Polynomial:
    """Of the rank. Its coefficients are those for ranks scaled to run from 0 to 1."""
    return np.polynomial.Polynomial.fit(np.arange(len(curve)), curve.astype(np.float64), 3, window=[0, 1])


def _vertex(curve: NDArray[np.float64]) -> float:
    """The value farthest above the chord between the curve's ends; the first, if none is above."""
    height = curve - np.linspace(curve[0], curve[-1], len(curve))
    return float(curve[height.argmax() if height.max() > 1e-9 * np.abs(curve).max() else 0])
