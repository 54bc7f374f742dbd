"""A tree whose leaves are the topics."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.kernels.sparse import Integers
from sparktopics.model.grouping import fill_empty, group_sums, largest_first, merge_to, unit_rows
from sparktopics.model.identity import Ids
from sparktopics.model.labels import Description, describe
from sparktopics.model.ladder import Ladder
from sparktopics.model.tree import Tree
from sparktopics.settings import Settings
from sparktopics.stages.fields import find_fields
from sparktopics.stages.succession import Heritage
from sparktopics.stages.survey import Survey
from sparktopics.training.schedule import resolve_levels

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
    survey: Survey, settings: Settings, ladder: Ladder | None = None, heritage: Heritage | None = None
) -> Hierarchy:
    """Topics keep their places, and the nodes above them are numbered on from there, coarsest first."""
    count = len(survey.topics)
    levels = resolve_levels(settings, count)
    paths, next_place = [], count
    nested = (
        ladder.groups()
        if ladder
        else _inherited_groups(survey, levels, heritage) or _nested_groups(survey, levels, settings.seed)
    )
    for size, groups in zip(levels, nested, strict=True):
        paths.append(next_place + groups)
        next_place += size
    tree = Tree(np.column_stack([*paths, np.arange(count)]).astype(np.int32), survey.is_background)

    term_counts = survey.topics.counts.matrix(count).T.tocsr()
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


def _inherited_groups(survey: Survey, levels: tuple[int, ...], heritage: Heritage | None) -> list[Integers] | None:
    """Topics keep their parents, and a new one gets its nearest topic's; unless a node would be left empty."""
    tokens = survey.topics.tokens
    if not (heritage and levels and tuple(heritage.model.tree.levels) == levels):
        return None
    subjects = _subjects(survey, levels[-1])
    kept = subjects[heritage.sources[subjects] >= 0]
    paths = heritage.model.tree.paths[heritage.sources, :-1]
    if len(np.unique(paths[kept, -1])) < levels[-1] or tokens[heritage.is_new_theme].sum() > _MOST_NEW * tokens.sum():
        return None
    directions = unit_rows(survey.shares.T @ survey.points)
    nearest = kept[(directions @ directions[kept].T).argmax(1)]
    paths = paths[np.where(heritage.sources >= 0, np.arange(len(paths)), nearest)]
    return [(nodes - nodes.min()).astype(np.int64) for nodes in paths.T]


def _nested_groups(survey: Survey, levels: tuple[int, ...], seed: int) -> list[Integers]:
    """Each topic's group at each level.

    The top level comes from clusters of documents, which follow broad fields better than merged topics do. Below it,
    topics are merged within their field. Background and minor topics then join the topic that they are nearest to.
    """
    if not levels:
        return []
    subjects, sample = _subjects(survey, levels[-1]), np.arange(len(survey.points))
    sums = survey.shares.T @ survey.points
    fields, _ = find_fields(survey, sample, min(levels[0], len(sample)), seed)
    votes = group_sums(survey.shares, fields, levels[0]).toarray().T[subjects]
    top = fill_empty(votes.argmax(1), votes.max(1) / np.maximum(votes.sum(1), 1e-30), levels[0])
    gram = sums[subjects] @ sums[subjects].T
    nearest = (unit_rows(sums) @ unit_rows(sums[subjects]).T).argmax(1)
    nearest[subjects] = np.arange(len(subjects))
    return [largest_first(merge_to(gram, size, top)[nearest], size, survey.topics.tokens) for size in levels]


def _subjects(survey: Survey, least: int) -> Integers:
    """The topics that nodes are made of: if there are enough, those that some document is sure to descend to."""
    mixtures, is_subject = survey.sample.mixtures, ~survey.is_background
    weights = mixtures.where(is_subject[mixtures.columns])
    majorities = weights.columns[weights.values > weights.sums()[weights.owners] / 2]
    choices: tuple[Any, ...] = (
        majorities,
        weights.firsts[weights.sizes > 0],
        np.flatnonzero(is_subject),
        np.arange(len(is_subject)),
    )
    return next(np.unique(topics) for topics in choices if len(np.unique(topics)) >= least)
