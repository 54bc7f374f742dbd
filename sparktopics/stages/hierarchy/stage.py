"""The hierarchy stage."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from typing_extensions import override

from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels
from sparktopics.stages.hierarchy.grouping import Grouping, group_topics, inherit_groups
from sparktopics.stages.hierarchy.labels import describe_nodes
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.interface import Batch, FitContext, ModelReader, ModelWriter, Stage, find_stage
from sparktopics.topics.ids import Ids
from sparktopics.topics.labels import Description
from sparktopics.topics.model import Topics

_TABLE = pa.schema(
    {
        "node_id": pa.int32(),
        "parent_id": pa.int32(),
        "level": pa.int32(),
        "label": pa.string(),
        "label_source": pa.string(),
        "top_terms": pa.list_(pa.string()),
    }
)
_TOP_WEIGHTS, _UPPER_COUNTS = "field_weights", "ladder_{}"


@dataclass(frozen=True)
class _StoredUpperModel:
    alpha: list[float]
    smoothing: list[float]


@dataclass(frozen=True)
class _Stored:
    paths: list[list[int]]
    is_background: list[bool]
    ladder: list[_StoredUpperModel] | None = None  # of a bag-of-topics hierarchy, finest first


@dataclass(frozen=True, eq=False)
class HierarchyStage(Stage):
    """Builds the tree over the topics, and gives every document a path from its top to a topic."""

    name = "hierarchy"
    settings = ("levels", "hierarchy")

    tree: Tree
    topic_levels: TopicLevels | None = None  # only for `hierarchy.method = bag-of-topics`
    #: By node index. They are stored in the table, so a loaded stage has none.
    descriptions: Mapping[int, Description] = field(default_factory=dict)

    @classmethod
    @override
    def fit(cls, context: FitContext) -> Self:
        sample, levels = context.sample, _levels(context)
        topic_levels = None
        if context.settings.hierarchy.method == "bag-of-topics":
            topic_levels = TopicLevels((sample.topics, *context.train_upper_models(levels[::-1])))
            grouping = Grouping(topic_levels.groups(), None)
        else:
            grouping = _standard_grouping(context, levels)
        tree = Tree.from_groups(grouping.groups, levels, sample.is_background, grouping.top_weights)
        return cls(tree, topic_levels, describe_nodes(tree, sample))

    @property
    @override
    def columns(self) -> dict[str, pa.DataType]:
        names = ("path", "level_classes") if self.topic_levels else ("path",)
        return dict.fromkeys(names, pa.list_(pa.int32()))

    @override
    def place(self, batch: Batch) -> dict[str, pa.Array]:
        inferred, ids = batch.inferred, batch.ids.nodes
        leaves = self.tree.leaves(inferred, batch.cosines)[inferred.is_ok]
        columns = {"path": inferred.list_column(ids[self.tree.paths[leaves]])}
        if self.topic_levels:
            classes = self.topic_levels.level_classes(inferred.take(np.flatnonzero(inferred.is_ok)))
            columns["level_classes"] = inferred.list_column(ids[classes])
        return columns

    @override
    def tables(self, ids: Ids) -> dict[str, pa.Table]:
        paths, rows = self.tree.paths, []
        for level, nodes in enumerate(paths.T):
            for node, first_topic in zip(*np.unique(nodes, return_index=True), strict=True):
                parent = ids.nodes[paths[first_topic, level - 1]] if level else None
                described = self.descriptions[node]
                rows.append((ids.nodes[node], parent, level, described.label, described.source, described.top_terms))
        return {"hierarchy": pa.table(list(zip(*rows, strict=True)), schema=_TABLE)}

    @override
    def keep_terms(self, kept: NDArray[np.intp], topics: Topics) -> Self:
        weights = self.tree.top_weights
        return replace(
            self,
            tree=replace(self.tree, top_weights=weights.take(kept) if weights else None),
            topic_levels=TopicLevels((topics, *self.topic_levels.models[1:])) if self.topic_levels else None,
        )

    @override
    def save(self, files: ModelWriter) -> None:
        stored = _Stored(self.tree.paths.tolist(), self.tree.is_background.tolist())
        if self.tree.top_weights:
            files.add_sparse(_TOP_WEIGHTS, self.tree.top_weights)
        if self.topic_levels:
            uppers = self.topic_levels.models[1:]
            priors = [_StoredUpperModel(each.alpha.tolist(), each.smoothing.tolist()) for each in uppers]
            stored = replace(stored, ladder=priors)
            for number, upper in enumerate(uppers):
                files.add_sparse(_UPPER_COUNTS.format(number), upper.counts)
        files.add_record(stored)

    @classmethod
    @override
    def load(cls, files: ModelReader, topics: Topics) -> Self:
        stored = files.record(_Stored)
        top_weights = files.sparse(_TOP_WEIGHTS) if files.has(_TOP_WEIGHTS) else None
        tree = Tree(np.array(stored.paths, np.int32), np.array(stored.is_background), top_weights)
        if stored.ladder is None:
            return cls(tree)
        models = [topics]
        for number, upper in enumerate(stored.ladder):
            counts = files.sparse(_UPPER_COUNTS.format(number))
            models.append(Topics(topics.kind, counts, np.array(upper.alpha, "f"), np.array(upper.smoothing, "f")))
        return cls(tree, TopicLevels(tuple(models)))


def _levels(context: FitContext) -> tuple[int, ...]:
    """The number of nodes on each level. `auto` keeps the previous numbers for as long as they fit."""
    topics = len(context.sample.topics)
    is_unchanged = context.settings.levels == "auto" and not context.changed_settings & {"levels", "topics"}
    if context.previous and is_unchanged:
        levels = find_stage(context.previous.stages, HierarchyStage).tree.levels
        if levels and levels[-1] < topics:
            return tuple(levels)
    return resolve_levels(context.settings, topics)


def _standard_grouping(context: FitContext, levels: tuple[int, ...]) -> Grouping:
    """The previous tree's groups if it has the same levels and still fits, or else new ones."""
    if not levels:
        return Grouping([], None)
    if previous := context.warm_start("hierarchy"):
        tree = find_stage(previous.stages, HierarchyStage).tree
        inherited = inherit_groups(context.sample, tree, previous) if tuple(tree.levels) == levels else None
        if inherited:
            return inherited
    return group_topics(context.sample, levels, context.settings.seed)
