"""Taking terms out of a trained model."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sparktopics.stages.clusters.by_terms import ClusterRule
from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels
from sparktopics.stages.model import Model
from sparktopics.topics.model import smoothing_for


def keep_terms(model: Model, kept: NDArray[np.intp]) -> Model:
    """The model with only the terms at the places `kept`, which ascend."""
    vocabulary, clusters, tree = model.vocabulary.take(kept), model.clusters, model.tree
    topics = replace(
        model.topics, counts=model.topics.counts.take(kept), smoothing=smoothing_for(vocabulary.token_counts)
    )
    if reference := model.reference:
        model = model.with_reference(replace(reference, vectors=reference.vectors.take(kept)))
    if isinstance(clusters, ClusterRule):
        clusters = replace(clusters, weights=clusters.weights.take(kept))
    return replace(
        model,
        vocabulary=vocabulary,
        topics=topics,
        centroids=replace(model.centroids, sums=model.centroids.sums.take(kept)),
        clusters=clusters,
        tree=replace(tree, top_weights=tree.top_weights and tree.top_weights.take(kept)),
        topic_levels=model.topic_levels and TopicLevels((topics, *model.topic_levels.models[1:])),
    )
