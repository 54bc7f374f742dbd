"""A tree whose leaves are the topics."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.config.settings import Settings
from sparktopics.incremental.alignment import PreviousModel
from sparktopics.kernels.csr import CSR, Integers
from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.shared.coarse_clusters import by_terms, coarse_clusters
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.ids import Ids
from sparktopics.topics.kmeans import (
    fill_empty_clusters,
    group_sums,
    merge_to,
    nearest,
    normalise_rows,
    renumber_by_size,
    settle,
)
from sparktopics.topics.labels import Description, describe

_SCHEMA = pa.schema(
    {
        "node_id": pa.int32(),
        "parent_id": pa.int32(),
        "level": pa.int32(),
        "label": pa.string(),
        "label_source": pa.string(),
        "top_terms": pa.list_(pa.string()),
    }
)
#: New themes with more than this share of the tokens may be a field of their own, so the tree is made afresh.
_MOST_NEW = 0.1


class Hierarchy(NamedTuple):
    tree: Tree
    descriptions: dict[int, Description]  # by the node's place

    def table(self, ids: Ids) -> pa.Table:
        paths, rows = self.tree.paths, []
        for level, nodes in enumerate(paths.T):
            for node, topic in zip(*np.unique(nodes, return_index=True), strict=True):
                label, top_terms, _, source = self.descriptions[node]
                parent = ids.nodes[paths[topic, level - 1]] if level else None
                rows.append((ids.nodes[node], parent, level, label, source, top_terms))
        return pa.table(list(zip(*rows, strict=True)), schema=_SCHEMA)


def fit_hierarchy(
    survey: FittingSample,
    settings: Settings,
    topic_levels: TopicLevels | None = None,
    previous: PreviousModel | None = None,
) -> Hierarchy:
    """Topics keep their places, and the nodes above them are numbered on from there, coarsest first."""
    count = len(survey.topics)
    levels = resolve_levels(settings, count)
    paths, next_place = [], count
    if topic_levels or not levels:
        nested, fields = topic_levels.groups() if topic_levels else [], None
    else:
        nested, fields = _inherited_groups(survey, levels, previous) or _nested_groups(survey, levels, settings.seed)
    for size, groups in zip(levels, nested, strict=True):
        paths.append(next_place + groups)
        next_place += size
    tree = Tree(np.column_stack([*paths, np.arange(count)]).astype(np.int32), survey.is_background, fields)

    term_counts = survey.topics.counts.to_scipy(count).T.tocsr()
    # A topic speaks for its node by its documents, not its tokens, which a few long ones may supply.
    documents = survey.shares.sum(0) * np.where(survey.is_background, 1e-3, 1) + 1e-3
    voices = documents / documents.sum() * survey.topics.tokens.sum() / np.maximum(survey.topics.tokens, 1)
    subject_counts = term_counts.multiply(voices[:, None]).tocsr()
    descriptions: dict[int, Description] = {}
    for level, nodes in enumerate(tree.paths.T):
        ids, firsts = np.unique(nodes, return_index=True)
        counts = group_sums(subject_counts, nodes - ids[0], len(ids)) if level < len(levels) else term_counts
        parents = tree.paths[firsts, level - 1] if level else None
        descriptions |= dict(zip(ids.tolist(), describe(counts, survey.vocabulary, parents), strict=True))
    for topic, name in enumerate(survey.topics.names):
        if name is not None:
            descriptions[topic] = descriptions[topic]._replace(label=name, source="expert")
    return Hierarchy(tree, descriptions)


#: Each topic's group at each level, and the terms' weights for the groups of the top one.
_Nesting = tuple[list[Integers], CSR | None]


def _inherited_groups(
    survey: FittingSample, levels: tuple[int, ...], previous: PreviousModel | None
) -> _Nesting | None:
    """Topics keep their parents, and a new one gets its nearest topic's; unless a node would be left empty."""
    tokens = survey.topics.tokens
    if not (previous and tuple(previous.model.tree.levels) == levels):
        return None
    former, subjects = previous.model, _subjects(survey, levels[-1])
    kept = subjects[previous.sources[subjects] >= 0]
    paths = former.tree.paths[previous.sources, :-1]
    if len(np.unique(paths[kept, -1])) < levels[-1] or tokens[previous.is_new_theme].sum() > _MOST_NEW * tokens.sum():
        return None
    paths = paths[np.where(previous.sources >= 0, np.arange(len(paths)), kept[_nearest_of(survey, kept)])]
    nested = [(nodes - nodes.min()).astype(np.int64) for nodes in paths.T]

    top_topics, points = survey.inferred.mixtures.first_indices, survey.smoothed_points
    fields = nested[0][top_topics]
    if former.tree.top_weights:
        weights = survey.vocabulary.reindex_rows(former.vocabulary, former.tree.top_weights)
        fields = np.where(
            previous.is_new_theme[top_topics], fields, nearest(survey.inferred.vectors, weights, levels[0])[0]
        )
    fields = settle(points, group_sums(points, fields, levels[0]), rounds=1)
    return nested, by_terms(survey, np.arange(len(fields)), fields, levels[0])[1] if len(fields) >= levels[0] else None


def _nested_groups(survey: FittingSample, levels: tuple[int, ...], seed: int) -> _Nesting:
    """The top level comes from clusters of documents, which follow broad fields better than merged topics do.

    Below it, topics are merged within their field. Background and minor topics join the topic that they are nearest to.
    """
    sample = np.arange(len(survey.points))
    fields, weights = coarse_clusters(survey, sample, min(levels[0], len(sample)), seed)
    votes = group_sums(survey.shares, fields, levels[0]).toarray().T
    subjects = _subjects(survey, levels[-1], votes.argmax(1)[survey.inferred.mixtures.first_indices] == fields)
    votes, sums, joined = votes[subjects], (survey.shares.T @ survey.points)[subjects], _nearest_of(survey, subjects)
    top = fill_empty_clusters(votes.argmax(1), votes.max(1) / np.maximum(votes.sum(1), 1e-30), levels[0])
    nested = [
        renumber_by_size(merge_to(sums @ sums.T, size, top)[joined], size, survey.topics.tokens) for size in levels
    ]
    node_of_field = np.zeros(levels[0], np.int32)
    node_of_field[top] = nested[0][subjects]
    return nested, weights._replace(indices=node_of_field[weights.indices])


def _nearest_of(survey: FittingSample, chosen: Integers) -> Integers:
    """For each topic, the place among `chosen` of the one that its documents are nearest to."""
    directions = normalise_rows(survey.shares.T @ survey.points)
    places = (directions @ directions[chosen].T).argmax(1)
    places[chosen] = np.arange(len(chosen))
    return places


def _subjects(survey: FittingSample, least: int, is_at_home: Any = True) -> Integers:
    """The topics that nodes are made of: if there are enough, those that some document is sure to descend to.

    Such a document is mostly of that topic, and `is_at_home` in the topic's field.
    """
    mixtures, is_subject = survey.inferred.mixtures, ~survey.is_background
    weights = mixtures.where(is_subject[mixtures.indices])
    majorities = weights.indices[weights.data > np.where(is_at_home, weights.row_sums() / 2, 1)[weights.row_ids]]
    choices: tuple[Any, ...] = (
        majorities,
        weights.first_indices[weights.row_lengths > 0],
        np.flatnonzero(is_subject),
        np.arange(len(is_subject)),
    )
    return next(np.unique(topics) for topics in choices if len(np.unique(topics)) >= least)
