"""The EM loop, which is the same for every topic model."""

import time
from dataclasses import dataclass

import numpy as np

from sparktopics.progress import Progress
from sparktopics.topics.interface import TopicModel
from sparktopics.topics.rounds import RoundParams
from sparktopics.training.checkpointer import Checkpointer
from sparktopics.training.monitor import Monitor
from sparktopics.training.passes import Pass
from sparktopics.training.phases import PlannedRound, Schedule
from sparktopics.training.state import EMState


@dataclass(frozen=True)
class EMLoop:
    """Runs the rounds of one training.

    Attributes:
        model: Does the E-step and the M-step.
        monitor: Knows the held-out documents, checks each round, and makes its record.
        checkpointer: Saves rounds, and replays those that an interrupted run saved.
        progress: Is told of each round that is run.
        seed: Seeds the rounds' random numbers.
        first_blend: The blend of the very first round, if it is not the topics' usual `training_blend`.
    """

    model: TopicModel
    monitor: Monitor
    checkpointer: Checkpointer
    progress: Progress
    seed: int
    first_blend: float | None = None

    def run(self, state: EMState, documents: Pass, schedule: Schedule) -> EMState:
        """Run rounds on `documents` for as long as `schedule` plans any, and return the state after the last.

        Raises:
            SparkTopicsError: A round saw the wrong number of documents, or gave values that are not finite.
        """
        while planned := schedule.next_round(state):
            if self.checkpointer.can_replay(state):
                state = self.checkpointer.replay(state, documents)
                continue
            began = time.perf_counter()
            number = state.rounds + 1
            params = self._round_params(number, planned)

            # Broadcast the topics, gather each partition's statistics, and add them up.
            statistics = documents.e_step(self.model, planned.topics, params)
            seen = int(statistics.documents[0])
            self.monitor.check_documents(number, seen, documents.count, planned.is_closing)

            topics = self.model.m_step(planned.topics, statistics)
            bound = self.model.bound(planned.topics, params.blend, statistics)

            record = self.monitor.record(number, seen, topics, bound, began, planned.is_closing)
            state = state.after_round(topics, record)
            if not planned.is_closing:
                self.checkpointer.save_if_due(state, documents)
            self.progress.finished_round(record)
        return state

    def _round_params(self, number: int, planned: PlannedRound) -> RoundParams:
        blend = planned.topics.training_blend()
        if number == 1 and self.first_blend is not None:
            blend = self.first_blend
        min_key = 0.0 if planned.is_closing else self.monitor.min_training_key
        salt = int(np.random.default_rng([self.seed, number]).integers(2**62))
        return RoundParams(planned.kernel, blend, min_key, salt)
