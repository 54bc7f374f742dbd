"""A model as the arguments of `pyLDAvis.prepare`."""

from collections import Counter
from typing import Any

import numpy as np

from sparktopics.stages.model import Model
from sparktopics.topics.topic_map import map_positions, topic_similarities

#: pyLDAvis divides by a topic's size.
_MIN_TOKENS = 1e-3


def ldavis_inputs(model: Model) -> dict[str, Any]:
    """Return the keyword arguments that show `model`, with its topics' ids, laid out as on the report's map.

    pyLDAvis numbers topics by their rows, so an id that is no topic's gets a row too, of no size. It reads the
    documents only to sum each topic's tokens, so one made-up document for each topic stands for them all.
    """
    vocabulary, ids = model.vocabulary, np.array(model.topic_ids)
    rows = ids - ids.min()
    size = int(rows.max()) + 1

    weights = np.tile(vocabulary.token_counts * 1.0, (size, 1))
    weights[rows] = model.topics.weights().T
    tokens = np.zeros(size)
    tokens[rows] = model.topics.tokens
    plane = np.zeros((size, 2))
    plane[rows] = map_positions(topic_similarities(model.centroids), model.tree.paths)

    uses = Counter(vocabulary.displays)
    return {
        "topic_term_dists": weights / weights.sum(1, keepdims=True),
        "doc_topic_dists": np.eye(size),
        "doc_lengths": np.maximum(tokens, _MIN_TOKENS),
        "vocab": [
            display if uses[display] == 1 else f"{display} ({term})"
            for display, term in zip(vocabulary.displays, vocabulary.terms, strict=True)
        ],
        "term_frequency": vocabulary.token_counts,
        "mds": lambda _: plane,
        "sort_topics": False,
        "start_index": int(ids.min()),
    }
