"""Saving a training's rounds, and replaying them when an interrupted training is run again.

A resumed training goes through the same phases as the first did. But while the checkpoint has a record of the next
round, that record is taken in place of running the round. A schedule decides from the records alone, so the training
arrives at the checkpoint in the right phase, and ends with the same topics as if it had never stopped.
"""

from sparktopics.progress import log
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.passes import Pass
from sparktopics.training.state import EMState


class Checkpointer:
    """The EM loop's link to a `CheckpointStore`. With None for a store, it saves and replays nothing."""

    def __init__(self, store: CheckpointStore | None) -> None:
        self._store = store
        self._checkpoint = store.read() if store else None
        if self._checkpoint:
            log.info("Resuming from the checkpoint after round %d.", self.resumed_after)

    @property
    def resumed_after(self) -> int | None:
        """How many rounds the checkpoint that was found at the start holds; None if there was none."""
        return len(self._checkpoint.history) if self._checkpoint else None

    def can_replay(self, state: EMState) -> bool:
        """Return whether the round after `state` is in the checkpoint."""
        return state.rounds < (self.resumed_after or 0)

    def replay(self, state: EMState, documents: Pass) -> EMState:
        """Return the state after the next round, from the checkpoint. Call it only if `can_replay(state)`.

        The first round that is really run needs only the last two sets of topics, so no earlier ones were saved, and
        the topics stand still until then. With the last saved round, `documents` get their state back.
        """
        checkpoint = self._checkpoint
        assert self._store
        assert checkpoint
        rounds_left = len(checkpoint.history) - state.rounds
        topics = state.topics
        if rounds_left == 2:
            topics = checkpoint.previous.applied_to(topics)
        elif rounds_left == 1:
            topics = checkpoint.latest.applied_to(topics)
            documents.resume(self._store, checkpoint)
        return state.after_round(topics, checkpoint.history[state.rounds])

    def save_if_due(self, state: EMState, documents: Pass) -> None:
        """Save `state`, and that of `documents`, if it is time to. How often that is depends on the kind of pass."""
        documents.checkpoint_if_due(self._store, state)
