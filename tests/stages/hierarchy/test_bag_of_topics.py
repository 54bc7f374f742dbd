import numpy as np
from corpora import inferred_batch, rows_of, topics_of
from samples import batch_with

from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels, bags_of_topics
from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.hierarchy.tree import Tree

# Five terms in four topics. The last topic is no term's most probable.
LOWER = topics_of([[90, 10, 0, 0], [60, 0, 0, 0], [0, 80, 0, 5], [0, 0, 70, 30], [0, 20, 50, 0]])
UPPER = topics_of([[2, 148], [20, 60], [120, 0], [0, 0]])


def test_terms_are_replaced_by_their_most_probable_topics():
    assert LOWER.topic_of_term.tolist() == [0, 0, 1, 2, 2]
    bags = rows_of([[1, 2, 0, 3, 4], [0, 0, 5, 0, 0]])
    assert bags_of_topics(bags, LOWER.topic_of_term).to_dense(4).tolist() == [[3, 0, 7, 0], [0, 5, 0, 0]]
    assert bags.to_dense(5).tolist() == [[1, 2, 0, 3, 4], [0, 0, 5, 0, 0]]


def test_a_parent_is_the_most_probable_upper_topic_and_none_is_childless():
    top = topics_of([[120], [230]])
    assert [groups.tolist() for groups in TopicLevels((LOWER, UPPER, top)).groups()] == [[0, 0, 0, 0], [1, 1, 0, 0]]
    one_sided = topics_of([[9, 1], [6, 4], [9, 0], [9, 0]])
    assert TopicLevels((LOWER, one_sided)).groups()[0].tolist() == [0, 1, 0, 0]


def test_each_level_has_its_own_class_by_node_id():
    inferred = inferred_batch(
        [[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]], [[5, 5, 0, 0, 0], np.zeros(5), [0, 0, 0, 9, 9]]
    )
    levels = TopicLevels((LOWER, UPPER))
    stage = HierarchyStage(Tree.from_groups(levels.groups(), [2], np.zeros(4, bool), None), levels)
    assert stage.place(batch_with(inferred, np.zeros((3, 4))))["level_classes"].to_pylist() == [[5, 0], None, [4, 2]]
