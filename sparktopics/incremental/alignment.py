"""Id alignment: giving a newly fitted model's topics, nodes and clusters the ids of the previous model's.

Topics are aligned first, by their terms, since the stages are fitted to them in the order of their ids. Nodes and
clusters are aligned afterwards, by their topics. An id passes only to something that is still like its origin.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.library.manifest import IdCounters
from sparktopics.stages.clusters.stage import ClustersStage
from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.interface import PreviousModel, Stage, find_stage
from sparktopics.stages.model import Model
from sparktopics.topics.ids import Event, IdMatch, Ids, bhattacharyya, distributions, match_ids
from sparktopics.topics.matrices import row_shares
from sparktopics.topics.model import Topics
from sparktopics.topics.origins import Origins, profiles, similarity_to_origins, topic_profiles
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.topics.warm_start import NEW_THEME, SPARE, WarmStart


@dataclass(frozen=True)
class AlignmentConstants:
    """When an id passes on."""

    #: Added to a topic's similarity with the one that it was started from. Higher keeps more ids through a refit,
    #: even where another topic is more alike.
    warm_start_bonus: float = 0.15
    #: Added for two nodes on the same level. It only breaks ties, as between a node and its single child.
    same_level_bonus: float = 0.01
    #: An id passes only to a profile that is this similar to its origin. Higher keeps meanings truer, and retires more
    #: ids. A topic's bar is lower, since its few terms vary more between trainings.
    min_topic_to_origin: float = 0.35
    min_group_to_origin: float = 0.5


ALIGNMENT = AlignmentConstants()


class Predecessor(NamedTuple):
    """The published model whose ids are to be passed on."""

    model: Model
    origins: Origins
    counters: IdCounters


class AlignedTopics(NamedTuple):
    """New topics with their ids."""

    topics: Topics  # in the order of their ids
    match: IdMatch
    previous: PreviousModel | None = None  # for the stages to start from
    predecessor: Predecessor | None = None  # with its origins in the new vocabulary


class AlignedIds(NamedTuple):
    """All ids of a new model."""

    ids: Ids
    origins: Origins
    events: list[Event]
    counters: IdCounters


def first_topic_ids(topics: Topics) -> AlignedTopics:
    """Number the topics of a new library from 0, the most prevalent first."""
    no_ids, no_similarities = np.zeros(0, np.int32), np.zeros((0, len(topics)))
    return AlignedTopics(topics.by_prevalence(), match_ids("topic", no_ids, no_similarities, 0))


def align_topics(
    topics: Topics, vocabulary: Vocabulary, predecessor: Predecessor, start: WarmStart | None
) -> AlignedTopics:
    """Give `topics`, which are over `vocabulary`, the ids of the `predecessor`'s, or new ones.

    `start` is given if they were trained from the predecessor's topics, and says which came from which.
    """
    before = predecessor.model
    previous_ids = before.ids.nodes[: len(before.topics)]
    by_prevalence = np.argsort(-topics.tokens, kind="stable")
    topics = topics.reordered(by_prevalence)
    started_from = start.sources[by_prevalence] if start else np.full(len(topics), SPARE)
    descends = np.arange(len(before.topics))[:, None] == started_from

    reindexed = vocabulary.reindex_rows(before.vocabulary, distributions(before.topics))
    similarities = bhattacharyya(reindexed, distributions(topics), (len(before.topics), len(topics)))
    are_both_unused = (before.topics.tokens == 0)[:, None] & (topics.tokens == 0)
    similarities[descends & are_both_unused] = 1
    if start:
        similarities[start.is_retired] = 0

    origins = predecessor.origins.reindexed(before.vocabulary, vocabulary)
    to_origins = similarity_to_origins(origins.nodes[:, : len(before.topics)], topic_profiles(topics, vocabulary))
    keeps_meaning = to_origins >= ALIGNMENT.min_topic_to_origin
    has_no_origin = predecessor.origins.nodes.sum(0)[: len(before.topics)] == 0
    keeps_meaning[has_no_origin | before.topics.is_named] = True  # an expert's topic means what its label says

    is_new_theme = started_from == NEW_THEME
    known_new, bonus = np.flatnonzero(is_new_theme).tolist(), ALIGNMENT.warm_start_bonus * descends
    match = match_ids("topic", previous_ids, similarities, predecessor.counters.node, known_new, bonus, keeps_meaning)

    by_id = np.argsort(match.ids)
    ids = match.ids[by_id]
    previous = PreviousModel(
        vocabulary=before.vocabulary,
        stages=before.stages,
        sources=np.where(np.isin(ids, previous_ids), np.searchsorted(previous_ids, ids), -1),
        is_new_theme=is_new_theme[by_id],
        transfer=_transfer(match.events, previous_ids, ids),
    )
    return AlignedTopics(
        topics.reordered(by_id), match._replace(ids=ids), previous, predecessor._replace(origins=origins)
    )


def align_groups(aligned: AlignedTopics, vocabulary: Vocabulary, stages: tuple[Stage, ...]) -> AlignedIds:
    """Give ids to the nodes and clusters of `stages`, which were fitted to the `aligned` topics."""
    topics, tree = aligned.topics, find_stage(stages, HierarchyStage).tree
    node_shares = tree.topic_shares(topics.tokens)
    cluster_shares = find_stage(stages, ClustersStage).assigner.topic_shares
    origins = profiles(topics, vocabulary, node_shares, cluster_shares)

    if aligned.predecessor is None or aligned.previous is None:
        no_ids = np.zeros(0, np.int32)
        nodes = match_ids("node", no_ids, np.zeros((0, len(node_shares))), aligned.match.next_id)
        clusters = match_ids("cluster", no_ids, np.zeros((0, len(cluster_shares))), 0)
    else:
        before, first_profiles, counters = aligned.predecessor
        transfer, topic_count = aligned.previous.transfer, len(before.topics)
        nodes = match_ids(
            "node",
            before.ids.nodes[topic_count:],
            _group_similarities(before.tree.topic_shares(before.topics.tokens), transfer, node_shares),
            aligned.match.next_id,
            (),
            ALIGNMENT.same_level_bonus * (before.tree.node_levels[:, None] == tree.node_levels),
            _keeps_meaning(first_profiles.nodes[:, topic_count:], origins.nodes[:, len(topics) :]),
        )
        clusters = match_ids(
            "cluster",
            before.ids.clusters,
            _group_similarities(row_shares(before.clusters.topic_shares), transfer, row_shares(cluster_shares)),
            counters.cluster,
            (),
            0,
            _keeps_meaning(first_profiles.clusters, origins.clusters),
        )

    ids = Ids(np.append(aligned.match.ids, nodes.ids), clusters.ids)
    if aligned.predecessor:
        origins = aligned.predecessor.origins.inherited(aligned.predecessor.model.ids, ids, origins)
    events = aligned.match.events + nodes.events + clusters.events
    return AlignedIds(ids, origins, events, IdCounters(nodes.next_id, clusters.next_id))


def _transfer(events: list[Event], previous_ids: NDArray[np.int32], ids: NDArray[np.int32]) -> NDArray[np.float64]:
    """Previous x present topics: each previous one shared evenly among those that the `events` relate it to."""
    related = np.zeros((len(previous_ids), len(ids)))
    for event in events:
        if event.event == "continued" or event.related_ids:
            other = event.related_ids[0] if event.related_ids else event.id
            old, new = (other, event.id) if event.event in ("split", "new") else (event.id, other)
            related[np.searchsorted(previous_ids, old), np.searchsorted(ids, new)] = 1
    return row_shares(related)


def _group_similarities(previous: NDArray[Any], transfer: NDArray[Any], present: NDArray[Any]) -> NDArray[np.float64]:
    """The Bhattacharyya coefficients of groups, from their shares of the previous and of the present topics."""
    return (np.sqrt(previous @ transfer) @ np.sqrt(present).T).clip(max=1)


def _keeps_meaning(origins: Any, present: Any) -> NDArray[np.bool_]:
    """Previous x present groups: whether the id may pass. An empty group has no profile to be judged by."""
    return (similarity_to_origins(origins, present) >= ALIGNMENT.min_group_to_origin) | (present.sum(0) == 0)
