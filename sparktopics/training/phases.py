"""The schedules that the EM loop follows: what each round starts from, and when to stop.

A `Schedule` plans the rounds of one phase of a training; `topics.interface` describes the phases. It decides whether
to go on from the rounds' records alone, which is what lets a checkpoint be replayed.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from typing_extensions import override

from sparktopics.config.settings import TrainingSettings
from sparktopics.topics.em import extrapolate
from sparktopics.topics.interface import TopicModel
from sparktopics.topics.model import Topics
from sparktopics.training.state import EMState


@dataclass(frozen=True)
class StoppingConstants:
    """When rounds end, beyond each model's own `ScheduleParams`."""

    #: Thorough effort multiplies a model's warm-up and patience by these. Higher fits better, in more rounds.
    thorough_warm_up_factor: int = 5
    thorough_patience_factor: int = 2
    #: Rounds without progress that end a refining phase. More gain a little, in the dearest rounds.
    refining_patience: int = 1
    #: The most rounds of a refit. More follow a changed corpus further, and lengthen the night.
    max_refit_rounds: int = 12
    #: A refit runs them all once this share has changed, and fewer in proportion. Lower gives small changes more.
    full_refit_share: float = 0.5
    #: The documents by which a refit is judged. More give a steadier perplexity, and cost time in every round.
    refit_judged_documents: int = 1_000


STOPPING = StoppingConstants()


class PlannedRound(NamedTuple):
    """The next round of a phase.

    Attributes:
        topics: The topics that its E-step uses.
        kernel: The parameters of the model's kernel.
        is_closing: Whether it trains on the held-out documents too.
    """

    topics: Topics
    kernel: Any
    is_closing: bool = False


class Schedule(ABC):
    """The plan for one phase of a training."""

    @abstractmethod
    def next_round(self, state: EMState) -> PlannedRound | None:
        """Return the round that follows `state`, or None if the phase is over."""


@dataclass(frozen=True)
class UntilSettled(Schedule):
    """Rounds until held-out perplexity stops falling, or until `training.max_rounds` leaves only the closing ones.

    Attributes:
        model: The topic model.
        limits: The user's cap on rounds, and tolerance.
        rounds_before: How many rounds earlier phases have run.
        is_forming: Whether this is the forming phase, as against a refining one.
    """

    model: TopicModel
    limits: TrainingSettings
    rounds_before: int
    is_forming: bool

    @property
    def kernel(self) -> Any:
        """The parameters of the model's kernel in this phase."""
        return self.model.forming if self.is_forming else self.model.refining

    def has_converged(self, state: EMState) -> bool:
        """Return whether the perplexity of this phase's rounds has settled by `state`."""
        warm_up = _forming_warm_up(self.model) if self.is_forming else 0
        patience = _forming_patience(self.model) if self.is_forming else STOPPING.refining_patience
        perplexities = [record.perplexity or 0 for record in state.history[self.rounds_before + warm_up :]]
        return has_settled(perplexities, self.limits.tolerance, patience)

    @override
    def next_round(self, state: EMState) -> PlannedRound | None:
        if self.has_converged(state) or state.rounds >= _max_rounds_before_closing(self.model, self.limits):
            return None
        momentum = self.model.schedule.momentum
        # A phase's first move is a jump to other documents, so only the second gives a direction.
        if momentum and state.rounds - self.rounds_before >= 2:
            return PlannedRound(extrapolate(state.previous, state.topics, momentum), self.kernel)
        return PlannedRound(state.topics, self.kernel)


@dataclass(frozen=True)
class FixedRounds(Schedule):
    """A set number of rounds, with no momentum.

    Attributes:
        kernels: The parameters of the model's kernel for each round.
        rounds_before: How many rounds earlier phases have run.
        is_closing: Whether the rounds train on the held-out documents too.
    """

    kernels: Sequence[Any]
    rounds_before: int = 0
    is_closing: bool = False

    @override
    def next_round(self, state: EMState) -> PlannedRound | None:
        index = state.rounds - self.rounds_before
        return PlannedRound(state.topics, self.kernels[index], self.is_closing) if index < len(self.kernels) else None


def refit_rounds(model: TopicModel, limits: TrainingSettings, moved: float) -> int:
    """Return how many rounds a refit runs before it closes, if the share `moved` of the corpus has changed."""
    wanted = math.ceil(STOPPING.max_refit_rounds * min(moved / STOPPING.full_refit_share, 1))
    return max(min(wanted, _max_rounds_before_closing(model, limits)), 0)


def has_refit_converged(model: TopicModel, limits: TrainingSettings, state: EMState) -> bool:
    """Return whether a refit's training perplexity has settled by `state`, with the patience of a forming phase."""
    perplexities = [record.training_perplexity or 0 for record in state.history]
    return has_settled(perplexities, limits.tolerance, _forming_patience(model))


def has_settled(perplexities: Sequence[float], tolerance: float, patience: int) -> bool:
    """Return whether the last `patience` rounds have beaten the best before them by less than `tolerance` each."""
    if len(perplexities) <= patience:
        return False
    return min(perplexities[-patience:]) >= min(perplexities[:-patience]) * (1 - tolerance) ** patience


def _forming_warm_up(model: TopicModel) -> int:
    return model.schedule.warm_up * (STOPPING.thorough_warm_up_factor if model.is_thorough else 1)


def _forming_patience(model: TopicModel) -> int:
    return model.schedule.patience * (STOPPING.thorough_patience_factor if model.is_thorough else 1)


def _max_rounds_before_closing(model: TopicModel, limits: TrainingSettings) -> int:
    return limits.max_rounds - len(model.closing(model.forming))
