"""Finding the documents whose topics are most like a given mixture, from the parts of a `documents` table."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

#: Weights by topic_id.
Mixture = dict[int, float]


def find_mixture(parts: Iterable[pa.Table], doc_id: object) -> Mixture | None:
    """Return the topics of the document `doc_id`: empty if it has none, and None if there is no such document."""
    for part in parts:
        found = part.filter(_has_id(part, doc_id))
        if len(found):
            return {entry["topic_id"]: entry["weight"] for entry in found["topics"][0].as_py() or ()}
    return None


def most_similar(parts: Iterable[pa.Table], mixture: Mixture, count: int, left_out: object = None) -> pa.Table:
    """Return the `count` rows most like `mixture`, with `similarity`, other than that of the id `left_out`.

    Similarity is the Bhattacharyya coefficient: the sum over topics of sqrt(p * q). One part is in memory at a time.
    """
    topic_ids = pa.array(mixture, pa.int32())
    roots = np.sqrt([*mixture.values(), 0])  # the last serves the topics that it lacks
    best: list[pa.Table] = []
    for part in parts:
        lists = part["topics"].combine_chunks()
        topics, weights = lists.flatten().flatten()
        products = roots[pc.index_in(topics, topic_ids).fill_null(-1).to_numpy()] * np.sqrt(weights.to_numpy())
        rows = np.repeat(np.arange(len(part)), lists.value_lengths().fill_null(0).to_numpy())
        similarity = np.bincount(rows, products, len(part)).clip(max=1).astype(np.float32)

        is_wanted = similarity > 0
        if left_out is not None:
            is_wanted &= ~np.array(_has_id(part, left_out), np.bool_)
        best.append(part.append_column("similarity", pa.array(similarity)).filter(is_wanted))
        best = [pa.concat_tables(best).sort_by([("similarity", "descending"), ("doc_id", "ascending")])[:count]]
    return best[0]


def _has_id(part: pa.Table, doc_id: object) -> pa.ChunkedArray:
    """An id matches as a number or as its text."""
    if isinstance(doc_id, bytes):
        return pc.equal(part["doc_id"], doc_id)
    return pc.equal(part["doc_id"].cast(pa.string()), str(doc_id))
