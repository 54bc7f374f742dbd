"""The strays stage."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from typing_extensions import override

from sparktopics.stages.interface import Batch, FitContext, ModelReader, ModelWriter, Stage
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.strays.by_zones import judge_by_zones
from sparktopics.stages.strays.reasons import stray_reason, unexplained_terms
from sparktopics.stages.strays.score import StrayScorer, Verdicts, remoteness, sample_remoteness
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.stages.zones.stage import load_gamma
from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class _Stored:
    strays: StrayScorer | Literal["zones"]


@dataclass(frozen=True, eq=False)
class StraysStage(Stage):
    """Scores every document, flags the strays, and says why each is one."""

    name = "strays"
    settings = ("strays",)

    method: StrayScorer | Gamma  # the second for `strays.method = zones`

    @classmethod
    @override
    def fit(cls, context: FitContext) -> Self:
        chosen = context.settings.strays
        if chosen.method == "zones":
            return cls(Gamma.for_prior(context.sample.topics.alpha))
        return cls(StrayScorer.fit(context.sample, chosen.threshold))

    @property
    @override
    def needs_reference(self) -> bool:
        return isinstance(self.method, StrayScorer)

    @property
    @override
    def columns(self) -> dict[str, pa.DataType]:
        return {
            "stray_score": pa.float32(),
            "is_stray": pa.bool_(),
            "stray_reason": pa.string(),
            "unexplained_terms": pa.list_(pa.string()),
        }

    @override
    def place(self, batch: Batch) -> dict[str, pa.Array]:
        inferred = batch.inferred
        scores, is_stray = self._judge(batch)
        is_stray = is_stray & (inferred.documents.token_count > 0)

        reasons: list[str | None] = [None] * len(scores)
        terms: list[list[str] | None] = [None] * len(scores)
        for row in np.flatnonzero(is_stray).tolist():
            text = batch.tokens.take(np.array([row]))
            mixture = inferred.mixtures.slice_rows(row, row + 1).to_dense(len(batch.topics))[0]
            reasons[row] = stray_reason(text, batch.vocabulary, batch.languages)
            terms[row] = unexplained_terms(text, mixture, batch.vocabulary, batch.topics)

        is_unjudged = ~(inferred.is_ok | is_stray)  # empty, or without topics under a method that needs some
        return {
            "stray_score": pa.array(scores, mask=is_unjudged),
            "is_stray": pa.array(is_stray, mask=is_unjudged),
            "stray_reason": pa.array(reasons, pa.string()),
            "unexplained_terms": pa.array(terms, pa.list_(pa.string())),
        }

    def _judge(self, batch: Batch) -> Verdicts:
        if isinstance(self.method, Gamma):
            return judge_by_zones(self.method, batch.inferred)
        return self.method.judge(batch.inferred, remoteness(batch.cosines, batch.neighbours, batch.reference))

    def strays_in(self, sample: FittingSample) -> NDArray[np.bool_]:
        """Mark the strays of the sample that it was fitted to, for later stages to leave out."""
        if isinstance(self.method, Gamma):
            return judge_by_zones(self.method, sample.inferred).is_stray
        return self.method.judge(sample.inferred, sample_remoteness(sample)).is_stray

    @override
    def save(self, files: ModelWriter) -> None:
        files.add_record(_Stored("zones" if isinstance(self.method, Gamma) else self.method))

    @classmethod
    @override
    def load(cls, files: ModelReader, topics: Topics) -> Self:
        stored = files.record(_Stored).strays
        return cls(stored if isinstance(stored, StrayScorer) else load_gamma(files, topics))
