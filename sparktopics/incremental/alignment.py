"""What a refit takes over from the former model, and the ids that it passes on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Integers
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.model import Model
from sparktopics.topics.ids import Event, IdMatch, Ids, bhattacharyya, distributions, match_ids
from sparktopics.topics.model import Topics
from sparktopics.topics.origins import Origins, likeness_to_origins, profiles, topic_profiles
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.topics.warm_start import NEW_THEME, SPARE, WarmStart

#: Added to the likeness of a topic with the one that it was started from, and of two nodes on one level.
_DESCENT, _SAME_LEVEL = 0.15, 0.01
#: An id passes only to a profile that is this like its first. A topic's few terms vary more between trainings.
_TOPIC_MEANING, _GROUP_MEANING = 0.35, 0.5


@dataclass(frozen=True, eq=False)
class PreviousModel:
    """The former model, seen from the present topics."""

    model: Model
    sources: Integers  # by topic: the place of the former one that it continues, or -1
    is_new_theme: NDArray[np.bool_]  # by topic
    transfer: NDArray[np.float64]  # former x present topics: where each former one's documents have gone, if anywhere
    origins: Origins  # of the former ids, in the present vocabulary


class AlignedTopics(NamedTuple):
    """The topics in the order of their ids."""

    topics: Topics
    succession: IdMatch
    previous: PreviousModel | None


class AlignedIds(NamedTuple):
    ids: Ids
    origins: Origins
    events: list[Event]
    counters: dict[str, int]  # the next unused ids


def first_topic_ids(topics: Topics) -> AlignedTopics:
    return AlignedTopics(
        topics.by_prevalence(), match_ids("topic", np.zeros(0, np.int32), np.zeros((0, len(topics))), 0), None
    )


def align_topics(
    topics: Topics, vocabulary: Vocabulary, former: Model, origins: Origins, next_id: int, start: WarmStart | None
) -> AlignedTopics:
    """`origins` are the former model's. `start` is given if the topics were trained from the former ones."""
    order = np.argsort(-topics.tokens, kind="stable")
    topics, starts = topics.reordered(order), start.sources[order] if start else np.full(len(order), SPARE)
    size, former_ids = len(former.topics), former.ids.nodes[: len(former.topics)]
    carried = vocabulary.reindex_rows(former.vocabulary, distributions(former.topics))
    likeness, descends = (
        bhattacharyya(carried, distributions(topics), (size, len(topics))),
        np.arange(size)[:, None] == starts,
    )
    is_unused = (former.topics.tokens == 0)[:, None] & (topics.tokens == 0)
    likeness[descends & is_unused] = 1
    if start:
        likeness[start.is_retired] = 0
    has_no_origin, origins = origins.nodes.sum(0)[:size] == 0, origins.reindexed(former.vocabulary, vocabulary)
    keeps_meaning = likeness_to_origins(origins.nodes[:, :size], topic_profiles(topics, vocabulary)) >= _TOPIC_MEANING
    keeps_meaning[has_no_origin | former.topics.is_named] = True  # an expert's topic means what its label says
    new_themes = np.flatnonzero(starts == NEW_THEME).tolist()
    found = match_ids("topic", former_ids, likeness, next_id, new_themes, _DESCENT * descends, keeps_meaning)

    order = np.argsort(found.ids)
    ids, heirs = found.ids[order], np.zeros_like(likeness)
    for event in found.events:
        if event.event == "continued" or event.related_ids:
            other = event.related_ids[0] if event.related_ids else event.id
            old, new = (other, event.id) if event.event in ("split", "new") else (event.id, other)
            heirs[np.searchsorted(former_ids, old), np.searchsorted(ids, new)] = 1
    sources = np.where(np.isin(ids, former_ids), np.searchsorted(former_ids, ids), -1)
    previous = PreviousModel(former, sources, (starts == NEW_THEME)[order], _shares(heirs), origins)
    return AlignedTopics(topics.reordered(order), found._replace(ids=ids), previous)


def align_groups(
    lineage: AlignedTopics, vocabulary: Vocabulary, tree: Tree, topic_shares: NDArray[Any], next_cluster: int
) -> AlignedIds:
    """Give ids to the nodes and clusters, which are known by their topics."""
    topics, (topic_ids, events, next_node), previous = lineage
    members, levels = tree.members(topics.tokens)
    origins = profiles(topics, vocabulary, tree, topic_shares)
    keeps_node = keeps_cluster = np.ones((1, 1), np.bool_)
    former_ids, node_likeness, bonus = Ids.first(0, 0), np.zeros((0, len(members))), np.zeros((0, len(members)))
    cluster_likeness = np.zeros((0, len(topic_shares)))
    if previous:
        former = previous.model
        former_members, former_levels = former.tree.members(former.topics.tokens)
        former_ids = former.ids._replace(nodes=former.ids.nodes[len(former.topics) :])
        node_likeness = np.sqrt(former_members @ previous.transfer) @ np.sqrt(members).T
        bonus = _SAME_LEVEL * (former_levels[:, None] == levels)
        cluster_likeness = (
            np.sqrt(_shares(former.clusters.topic_shares) @ previous.transfer) @ np.sqrt(_shares(topic_shares)).T
        )
        first_nodes, present_nodes = previous.origins.nodes[:, len(former.topics) :], origins.nodes[:, len(topics) :]
        keeps_node = _keeps_meaning(first_nodes, present_nodes)
        keeps_cluster = _keeps_meaning(previous.origins.clusters, origins.clusters)
    nodes = match_ids("node", former_ids.nodes, node_likeness.clip(max=1), next_node, (), bonus, keeps_node)
    clusters = match_ids(
        "cluster", former_ids.clusters, cluster_likeness.clip(max=1), next_cluster, (), 0, keeps_cluster
    )
    ids = Ids(np.append(topic_ids, nodes.ids), clusters.ids)
    if previous:
        origins = previous.origins.inherited(previous.model.ids, ids, origins)
    counters = {"node": nodes.next_id, "cluster": clusters.next_id}
    return AlignedIds(ids, origins, events + nodes.events + clusters.events, counters)


def _keeps_meaning(origins: Any, present: Any) -> NDArray[np.bool_]:
    """An empty group has no profile to judge by."""
    return (likeness_to_origins(origins, present) >= _GROUP_MEANING) | (present.sum(0) == 0)


def _shares(weights: NDArray[Any]) -> NDArray[np.float64]:
    return weights / np.maximum(weights.sum(1, keepdims=True), 1e-30)
