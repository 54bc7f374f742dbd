"""Id alignment: passing the ids of a former model's topics, nodes and clusters on to those of a new model.

Former and present items are paired one to one by their similarity, and a present item takes its partner's id. One
without a partner gets an id that was never used. What became of each id is recorded as an `Event`.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR
from sparktopics.topics.model import Topics

#: From this similarity on, a partner is the same item, and an item without a partner is a part of another. Lower
#: keeps more ids through a refit, and lets an id's meaning move further.
_MIN_SIMILARITY = 0.5


class Ids(NamedTuple):
    """The published ids of a model's nodes and clusters, by their index in the model.

    Attributes:
        nodes: The topics' ids, ascending, and then those of the nodes above them.
        clusters: The clusters' ids.
    """

    nodes: NDArray[np.int32]
    clusters: NDArray[np.int32]

    @staticmethod
    def first(nodes: int, clusters: int) -> "Ids":
        """Return the ids of a first model with so many `nodes` and `clusters`, each numbered from 0."""
        return Ids(np.arange(nodes, dtype=np.int32), np.arange(clusters, dtype=np.int32))


class Event(NamedTuple):
    """What became of one id in a refit: a row of `topic_history`.

    Attributes:
        kind: `topic`, `node` or `cluster`.
        id: The id that the event is about.
        event: `continued`, `split` or `new` for a present id; `merged` or `retired` for one that has ended.
        related_ids: The most similar item of the other model, for an item that has no partner but is like one.
        similarity: To the partner or the related item; None if there is neither.
    """

    kind: str
    id: int
    event: str
    related_ids: list[int]
    similarity: float | None


class IdMatch(NamedTuple):
    """The result of `match_ids`.

    Attributes:
        ids: The id of each present item.
        events: One for each present item, and then one for each former id that has ended.
        next_id: The lowest id that has not been given yet.
    """

    ids: NDArray[np.int32]
    events: list[Event]
    next_id: int


def bhattacharyya(first: CSR, second: CSR, widths: tuple[int, int]) -> NDArray[np.float64]:
    """Compute the Bhattacharyya coefficient, sum over w of sqrt(p[w] * q[w]), between two sets of distributions.

    Args:
        first: W x A, with a distribution in each column.
        second: W x B, likewise.
        widths: A and B.

    Returns:
        A x B, from 0 (no term in common) to 1 (the same distribution).
    """
    first_roots = first.with_data(np.sqrt(first.data)).to_scipy(widths[0])
    second_roots = second.with_data(np.sqrt(second.data)).to_scipy(widths[1])
    return (first_roots.T @ second_roots).toarray().astype(np.float64).clip(max=1)


def distributions(topics: Topics) -> CSR:
    """Return p(w | k) of `topics` (W x K) without the smoothing, so that it stays sparse."""
    return topics.counts.with_data(topics.counts.data / topics.tokens[topics.counts.indices])


def best_pairs(likeness: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Pair the rows and columns of `likeness` one to one for the highest sum, and return the indices of each."""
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
    """Give each present item the id of its former partner, or a new one.

    Args:
        kind: What the items are, for the events.
        former_ids: The id of each former item.
        likeness: Former x present: their similarity, from 0 to 1.
        next_id: The lowest id that has not been given yet.
        known_new: The indices of present items that take no former id, however similar.
        bonus: Former x present: added to the similarity while pairing, to favour some pairs.
        keeps_meaning: Former x present: whether the id would still mean what it first did. Where it would not, it is
            retired and a new one is given, however similar the pair.

    Returns:
        The present items' ids, and the events.
    """
    similarity = likeness.copy()
    similarity[:, list(known_new)] = 0
    keeps_meaning = np.broadcast_to(keeps_meaning, similarity.shape)
    scores = (similarity + bonus) * keeps_meaning
    scores[:, list(known_new)] = 0
    partners = _partners(scores)

    ids = np.zeros(similarity.shape[1], np.int32)
    events = []
    for present, to_former in enumerate(similarity.T):
        if present in partners:
            ids[present] = former_ids[partners[present]]
            events.append(Event(kind, int(ids[present]), "continued", [], float(to_former[partners[present]])))
        else:
            ids[present] = next_id
            next_id += 1
            event = Event(kind, int(ids[present]), "new", [], None)
            events.append(_relate(event, to_former, former_ids, keeps_meaning[:, present], "split"))
    for former in sorted(set(range(len(former_ids))) - set(partners.values())):
        event = Event(kind, int(former_ids[former]), "retired", [], None)
        events.append(_relate(event, similarity[former], ids, keeps_meaning[former], "merged"))
    return IdMatch(ids, events, next_id)


def _partners(scores: NDArray[np.float64]) -> dict[int, int]:
    """Map the index of each present item that has a partner to that former item's index."""
    is_similar = scores >= _MIN_SIMILARITY
    pairs = zip(*best_pairs(scores * is_similar), strict=True)
    return {int(present): int(former) for former, present in pairs if is_similar[former, present]}


def _relate(
    event: Event,
    similarities: NDArray[np.float64],
    other_ids: NDArray[np.int32],
    keeps_meaning: NDArray[np.bool_],
    relation: str,
) -> Event:
    """Point the event of an item without a partner to the most similar item of the other model, if one is similar.

    The event becomes `relation` only if that item keeps the meaning.
    """
    if similarities.max(initial=0) < _MIN_SIMILARITY:
        return event
    nearest = similarities.argmax()
    return event._replace(
        event=relation if keeps_meaning[nearest] else event.event,
        related_ids=[int(other_ids[nearest])],
        similarity=float(similarities[nearest]),
    )
