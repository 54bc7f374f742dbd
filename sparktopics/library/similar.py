"""Finding the documents whose topics are most like a given mixture."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Mixture = dict[int, float]


def mixture_of(parts: Iterable[pa.Table], doc_id: object) -> Mixture | None:
    """None if there is no such document; empty if it has no topics."""
    for part in parts:
        if len(found := part.filter(_has_id(part, doc_id))):
            return {entry["topic_id"]: entry["weight"] for entry in found["topics"][0].as_py() or ()}
    return None


def most_similar(parts: Iterable[pa.Table], mixture: Mixture, count: int, but: object = None) -> pa.Table:
    """By the Bhattacharyya coefficient: the sum over topics of sqrt(p * q). One part is in memory at a time."""
    ids, roots = pa.array(mixture, pa.int32()), np.sqrt([*mixture.values(), 0])
    best: list[pa.Table] = []
    for part in parts:
        lists = part["topics"].combine_chunks()
        topics, weights = lists.flatten().flatten()
        products = roots[pc.index_in(topics, ids).fill_null(-1).to_numpy()] * np.sqrt(weights.to_numpy())
        owners = np.repeat(np.arange(len(part)), lists.value_lengths().fill_null(0).to_numpy())
        similarity = np.bincount(owners, products, len(part)).clip(max=1).astype(np.float32)
        is_wanted = (similarity > 0) & (but is None or ~np.array(_has_id(part, but), np.bool_))
        best.append(part.append_column("similarity", pa.array(similarity)).filter(is_wanted))
        best = [pa.concat_tables(best).sort_by([("similarity", "descending"), ("doc_id", "ascending")])[:count]]
    return best[0]


def _has_id(part: pa.Table, doc_id: object) -> pa.ChunkedArray:
    """An id matches as a number or as its text."""
    if isinstance(doc_id, bytes):
        return pc.equal(part["doc_id"], doc_id)
    return pc.equal(part["doc_id"].cast(pa.string()), str(doc_id))
