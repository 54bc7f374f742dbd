"""A tree whose leaves are the topics."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.kernels.sparse import Integers
from sparktopics.model.grouping import cluster_points, fill_empty, group_sums, largest_first, merge_to, unit_rows
from sparktopics.model.labels import Description, describe
from sparktopics.model.ladder import Ladder
from sparktopics.model.tree import Tree
from sparktopics.settings import Settings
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
        "size": pa.int64(),
    }
)


class Hierarchy(NamedTuple):
    tree: Tree
    descriptions: dict[int, Description]  # by node id

    def table(self, leaf_sizes: Integers) -> pa.Table:
        paths, rows = self.tree.paths, []
        for level, nodes in enumerate(paths.T):
            for node, topic in zip(*np.unique(nodes, return_index=True), strict=True):
                label, top_terms, _, source = self.descriptions[node]
                parent = paths[topic, level - 1] if level else None
                rows.append((node, parent, level, label, source, top_terms, leaf_sizes[nodes == node].sum()))
        return pa.table(list(zip(*rows, strict=True)), schema=_SCHEMA)


def fit_hierarchy(survey: Survey, settings: Settings, ladder: Ladder | None = None) -> Hierarchy:
    """Topics keep their ids, and the nodes above them are numbered on from there, coarsest first."""
    count = len(survey.topics)
    levels = resolve_levels(settings, count)
    paths, next_id = [], count
    nested = ladder.groups() if ladder else _nested_groups(survey, levels, settings.seed)
    for size, groups in zip(levels, nested, strict=True):
        paths.append(next_id + groups)
        next_id += size
    tree = Tree(np.column_stack([*paths, np.arange(count)]).astype(np.int32), survey.is_background)

    term_counts = survey.topics.counts.matrix(count).T.tocsr()
    subject_counts = term_counts.multiply(np.where(survey.is_background, 1e-3, 1)[:, None]).tocsr()
    descriptions = dict(enumerate(describe(term_counts, survey.vocabulary)))
    for topic, name in enumerate(survey.topics.names):
        if name is not None:
            descriptions[topic] = descriptions[topic]._replace(label=name, source="expert")
    for size, nodes in zip(levels, paths, strict=True):
        described = describe(group_sums(subject_counts, nodes - nodes.min(), size), survey.vocabulary)
        descriptions |= dict(enumerate(described, nodes.min()))
    return Hierarchy(tree, descriptions)


def _nested_groups(survey: Survey, levels: tuple[int, ...], seed: int) -> list[Integers]:
    """Each topic's group at each level.

    The top level comes from clusters of documents, which follow broad fields better than merged topics do. Below it,
    topics are merged within their field. Background and unused topics then join the topic that they are nearest to.
    """
    if not levels:
        return []
    shares, points = survey.shares.T.tocsr(), survey.points
    is_subject = ~survey.is_background & (shares.sum(1) > 0)
    subjects = np.flatnonzero(is_subject | (is_subject.sum() < levels[-1]))
    sums = shares @ points
    fields = cluster_points(points, min(levels[0], len(points)), seed)
    votes = group_sums(survey.shares, fields, levels[0]).toarray().T[subjects]
    top = fill_empty(votes.argmax(1), votes.max(1) / np.maximum(votes.sum(1), 1e-30), levels[0])
    gram = sums[subjects] @ sums[subjects].T
    nearest = (unit_rows(sums) @ unit_rows(sums[subjects]).T).argmax(1)
    nearest[subjects] = np.arange(len(subjects))
    return [largest_first(merge_to(gram, size, top)[nearest], size, survey.topics.tokens) for size in levels]
