"""Ids that last: which of a new model's topics, nodes and clusters are those of the former one."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR
from sparktopics.topics.model import Topics

#: From this likeness on, a partner is the same thing, and one without a partner is a part of another.
_SAME = 0.5


class Ids(NamedTuple):
    """By place in the model."""

    nodes: NDArray[np.int32]  # the topics', ascending; then those of the nodes above them
    clusters: NDArray[np.int32]

    @staticmethod
    def first(nodes: int, clusters: int) -> "Ids":
        return Ids(np.arange(nodes, dtype=np.int32), np.arange(clusters, dtype=np.int32))


class Event(NamedTuple):
    """A row of `topic_history`."""

    kind: str
    id: int
    event: str
    related_ids: list[int]
    similarity: float | None


class IdMatch(NamedTuple):
    ids: NDArray[np.int32]
    events: list[Event]
    next_id: int


def bhattacharyya(first: CSR, second: CSR, widths: tuple[int, int]) -> NDArray[np.float64]:
    """The Bhattacharyya coefficient of each column of `first` with each of `second`: all distributions."""
    left, right = (
        rows.with_data(np.sqrt(rows.data)).to_scipy(n) for rows, n in zip((first, second), widths, strict=True)
    )
    return (left.T @ right).toarray().astype(np.float64).clip(max=1)


def distributions(topics: Topics) -> CSR:
    """p(w | k), without the smoothing."""
    return topics.counts.with_data(topics.counts.data / topics.tokens[topics.counts.indices])


def best_pairs(likeness: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Rows and columns, one to one, with the highest sum."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and scoring does without it

    return linear_sum_assignment(likeness, maximize=True)


def match_ids(
    kind: str,
    former_ids: NDArray[np.int32],
    likeness: NDArray[np.float64],
    next_id: int,
    known_new: Collection[int] = (),
    bonus: NDArray[np.float64] | float = 0.0,
    keeps_meaning: NDArray[np.bool_] | bool = True,
) -> IdMatch:
    """Pass the ids on by `likeness` (former x present). `bonus` favours some pairs, and `known_new` places get none.

    However alike a pair is, the id passes only where it `keeps_meaning`; elsewhere it is retired, and a new one given.
    """
    likeness = likeness.copy()
    likeness[:, list(known_new)] = 0
    keeps_meaning = np.broadcast_to(keeps_meaning, likeness.shape)
    merit = (likeness + bonus) * keeps_meaning
    merit[:, list(known_new)] = 0
    partners = {
        int(new): int(old)
        for old, new in zip(*best_pairs(merit * (merit >= _SAME)), strict=True)
        if merit[old, new] >= _SAME
    }
    ids, events = np.zeros(likeness.shape[1], np.int32), []
    for place, column in enumerate(likeness.T):
        if place in partners:
            ids[place] = former_ids[partners[place]]
            events.append(Event(kind, int(ids[place]), "continued", [], float(column[partners[place]])))
        else:
            ids[place], next_id = next_id, next_id + 1
            names = np.where(keeps_meaning[:, place], "split", "new")
            events.append(_without_partner(kind, int(ids[place]), column, former_ids, names, "new"))
    for old in sorted(set(range(len(former_ids))) - set(partners.values())):
        names = np.where(keeps_meaning[old], "merged", "retired")
        events.append(_without_partner(kind, int(former_ids[old]), likeness[old], ids, names, "retired"))
    return IdMatch(ids, events, next_id)


def _without_partner(
    kind: str,
    own_id: int,
    likeness: NDArray[np.float64],
    others: NDArray[np.int32],
    if_alike: NDArray[Any],
    if_not: str,
) -> Event:
    if likeness.max(initial=0) < _SAME:
        return Event(kind, own_id, if_not, [], None)
    nearest = likeness.argmax()
    return Event(kind, own_id, str(if_alike[nearest]), [int(others[nearest])], float(likeness[nearest]))
