"""The list of stages. To add one, give it a folder beside this file and a line in `STAGES`."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from sparktopics.stages.clusters.stage import ClustersStage
from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.interface import FitContext, Stage
from sparktopics.stages.strays.stage import StraysStage
from sparktopics.stages.zones.stage import ZonesStage

#: In the order of fitting: a stage may use those above it.
STAGES: tuple[type[Stage], ...] = (
    StraysStage,
    ClustersStage,
    HierarchyStage,
    ZonesStage,
)


def fit_stages(
    kinds: Iterable[type[Stage]],
    context: FitContext,
    timed: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> tuple[Stage, ...]:
    """Fit the stages `kinds` in turn, each within `timed(its name)`, and return them."""
    for kind in kinds:
        with timed(kind.name):
            context = replace(context, fitted=(*context.fitted, kind.fit(context)))
    return context.fitted
