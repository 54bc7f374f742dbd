"""The zones stage."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from typing_extensions import override

from sparktopics.stages.interface import Batch, FitContext, ModelReader, ModelWriter, Stage
from sparktopics.stages.zones.cuts import ZoneCuts
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class _Stored:
    zones: ZoneCuts


@dataclass(frozen=True, eq=False)
class ZonesStage(Stage):
    """Sorts the topics into zones, and gives each document the weight of its topics in the low one."""

    name = "zones"

    cuts: ZoneCuts

    @classmethod
    @override
    def fit(cls, context: FitContext) -> Self:
        return cls(ZoneCuts.find(context.sample.topics.alpha))

    @property
    @override
    def columns(self) -> dict[str, pa.DataType]:
        return {"low_zone_share": pa.float32()}

    @override
    def place(self, batch: Batch) -> dict[str, pa.Array]:
        mixtures = batch.inferred.mixtures
        low = mixtures.with_data(mixtures.data * self.cuts.is_low(batch.topics.alpha)[mixtures.indices])
        return {"low_zone_share": batch.inferred.column(np.minimum(low.row_sums(), 1).astype(np.float32))}

    @override
    def save(self, files: ModelWriter) -> None:
        files.add_record(_Stored(self.cuts))

    @classmethod
    @override
    def load(cls, files: ModelReader, topics: Topics) -> Self:
        return cls(files.record(_Stored).zones)


def load_gamma(files: ModelReader, topics: Topics) -> Gamma:
    """Return the `Gamma` of a stored model, for the stages that were fitted by the `zones` method."""
    return Gamma.for_prior(topics.alpha, ZonesStage.load(files, topics).cuts)
