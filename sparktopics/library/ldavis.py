"""A model as the arguments of `pyLDAvis.prepare`."""

from collections import Counter
from typing import Any

import numpy as np

from sparktopics.stages.model import Model
from sparktopics.topics.topic_map import likeness, positions

#: pyLDAvis divides by a topic's size.
_LEAST_TOKENS = 1e-3


def ldavis_inputs(model: Model) -> dict[str, Any]:
    """pyLDAvis numbers topics by their places, so an id that is no topic's gets a place too, of no size.

    It reads the documents only to sum each topic's tokens, so one made-up document per topic stands for them all.
    """
    vocabulary, ids = model.vocabulary, model.ids.nodes[: len(model.topics)]
    places, size = ids - ids.min(), int(ids.max() - ids.min()) + 1
    weights, tokens, plane = np.tile(vocabulary.token_counts * 1.0, (size, 1)), np.zeros(size), np.zeros((size, 2))
    weights[places], tokens[places] = model.topics.weights().T, model.topics.tokens
    plane[places] = positions(likeness(model.centroids), model.tree)
    uses = Counter(vocabulary.displays)
    return {
        "topic_term_dists": weights / weights.sum(1, keepdims=True),
        "doc_topic_dists": np.eye(size),
        "doc_lengths": np.maximum(tokens, _LEAST_TOKENS),
        "vocab": [
            display if uses[display] == 1 else f"{display} ({term})"
            for display, term in zip(vocabulary.displays, vocabulary.terms, strict=True)
        ],
        "term_frequency": vocabulary.token_counts,
        "mds": lambda _: plane,
        "sort_topics": False,
        "start_index": int(ids.min()),
    }
