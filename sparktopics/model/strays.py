"""How strange a document is."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.sparse import Floats
from sparktopics.model.space import Reading

_SHORT_TOKENS = 5
_LEAST_KNOWN_SHARE = 0.5


def remoteness(cosines: Floats) -> NDArray[np.float64]:
    """Minus the log of the mean cosine to the nearest topic centroids: five, or a quarter of the topics if fewer."""
    count = min(5, -(-cosines.shape[1] // 4))
    nearest = np.sort(np.partition(cosines, -count, axis=1)[:, -count:], axis=1)
    return -np.log(nearest.mean(1, dtype=np.float64) + 0.01)


def log_lengths(reading: Reading) -> NDArray[np.float64]:
    return np.log(np.maximum(reading.documents.token_count, 1))


@dataclass(frozen=True)
class StrayRule:
    """The score is remoteness in robust standard deviations from that of documents of the same length."""

    log_lengths: list[float]
    centres: list[float]  # the usual remoteness at those lengths
    spread: float
    threshold: float

    def judge(self, reading: Reading, cosines: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Each document's score, and whether it is a stray."""
        usual = np.interp(log_lengths(reading), self.log_lengths, self.centres)
        scores = ((remoteness(cosines) - usual) / self.spread).astype(np.float32)
        return scores, scores > self.threshold


def stray_columns(reading: Reading, scores: Floats, is_stray: NDArray[np.bool_]) -> dict[str, pa.Array]:
    causes = [reading.documents.token_count < _SHORT_TOKENS, reading.known_share < _LEAST_KNOWN_SHARE]
    reasons = np.select(causes, ["too_short", "unknown_terms"], "off_topic")
    return {
        "stray_score": reading.column(scores),
        "is_stray": reading.column(is_stray),
        "stray_reason": pa.array(reasons, pa.string(), mask=~(is_stray & reading.is_ok)),
    }
