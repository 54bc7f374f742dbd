"""The label and top terms of each node of the tree."""

import numpy as np

from sparktopics.stages.hierarchy.tree import BACKGROUND_WEIGHT, Tree
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.labels import Description, describe
from sparktopics.topics.matrices import group_sums


def describe_nodes(tree: Tree, sample: FittingSample) -> dict[int, Description]:
    """Describe every node and topic, by its index. A label sets a node apart from its siblings."""
    topics = sample.topics
    term_counts = topics.counts.to_scipy(len(topics)).T.tocsr()
    # In its node, a topic counts by its documents and not by its tokens, which a few long documents may supply.
    documents = sample.mixtures.sum(0) * np.where(sample.is_background, BACKGROUND_WEIGHT, 1) + 1e-3
    factors = documents / documents.sum() * topics.tokens.sum() / np.maximum(topics.tokens, 1)
    weighted_counts = term_counts.multiply(factors[:, None]).tocsr()

    descriptions: dict[int, Description] = {}
    for level, nodes in enumerate(tree.paths.T):
        distinct, first_topics = np.unique(nodes, return_index=True)
        is_leaves = level == tree.depth - 1
        counts = term_counts if is_leaves else group_sums(weighted_counts, nodes - distinct[0], len(distinct))
        parents = tree.paths[first_topics, level - 1] if level else None
        descriptions |= dict(zip(distinct.tolist(), describe(counts, sample.vocabulary, parents), strict=True))

    for topic, name in enumerate(topics.names):
        if name is not None:
            descriptions[topic] = descriptions[topic]._replace(label=name, source="expert")
    return descriptions
