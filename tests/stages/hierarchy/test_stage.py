from collections import Counter

import numpy as np
import pytest
from corpora import inferred_batch
from samples import batch_with, context_for, three_subjects

from sparktopics.config.sources import validate
from sparktopics.pipeline.counts import with_sizes
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.topics.ids import Ids


def test_topics_of_a_subject_share_a_parent():
    parents = HierarchyStage.fit(context_for(three_subjects(), {"levels": 3})).tree.paths[:9, 0]
    assert sorted(parents.reshape(3, 3).tolist()) == [[10] * 3, [11] * 3, [12] * 3]


@pytest.mark.parametrize(("topics", "levels"), [(1, ()), (3, ()), (4, (2,)), (25, (5,)), (100, (5, 22))])
def test_automatic_levels(topics, levels):
    assert resolve_levels(validate({}), topics) == levels


@pytest.mark.parametrize("levels", [[2], [3, 5], [2, 4, 6, 8]])
def test_every_node_has_documents_and_a_label_of_its_own(levels):
    sample = three_subjects()
    stage = HierarchyStage.fit(context_for(sample, {"levels": levels}))
    leaves = stage.tree.leaves(sample.inferred, sample.cosines)
    sizes = Counter(stage.tree.paths[leaves].ravel().tolist())
    nodes = with_sizes(stage.tables(Ids.first(30, 0))["hierarchy"], "node_id", sizes).to_pandas()
    assert nodes.query("size == 0")["node_id"].tolist() == [9]  # the background topic
    assert nodes.groupby("level").size().tolist() == [*levels, 10]
    assert set(nodes.groupby("level")["size"].sum()) == {600}
    assert not nodes.duplicated(["parent_id", "label"]).any()


def test_a_path_follows_summed_weight_and_never_a_background_topic():
    tree = Tree(np.array([[4, 0], [5, 1], [5, 2], [4, 3]], np.int32), np.array([False, False, False, True]))
    mixtures = [[0.4, 0.25, 0.35, 0], [0, 0.1, 0, 0.9], [0, 0, 0, 0], [0, 0, 0, 1]]
    batch = batch_with(inferred_batch(mixtures, mixtures), cosines=[[0, 0, 0, 0]] * 3 + [[0.1, 0.2, 0.4, 0.9]])
    assert HierarchyStage(tree).place(batch)["path"].to_pylist() == [[5, 2], [5, 1], None, [5, 2]]
