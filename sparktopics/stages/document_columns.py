"""The columns of `documents` that a model gives: those that need no stage, and the order of all of them.

To add a column that follows from a document's terms and topics, add it to `_TOPIC_COLUMNS` and `topic_columns`. A
column that needs something fitted belongs in a stage's `columns` and `place`.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from sparktopics.stages.interface import Stage
from sparktopics.text.languages import LANGUAGES
from sparktopics.text.tokens import NO_LANGUAGE
from sparktopics.topics.ids import Ids
from sparktopics.topics.inference import InferredBatch

_TOPIC_COLUMNS = {
    "language": pa.string(),
    "status": pa.string(),
    "token_count": pa.int32(),
    "known_share": pa.float32(),
    "topics": pa.list_(pa.struct({"topic_id": pa.int32(), "weight": pa.float32()})),
    "top_topic": pa.int32(),
}
#: Readers may take columns by position, so these keep theirs. Any other column comes after them.
_RELEASED_ORDER = (
    *("language", "status", "token_count", "known_share", "topics", "top_topic", "cluster", "path", "low_zone_share"),
    *("stray_score", "is_stray", "stray_reason", "unexplained_terms", "typicality", "level_classes"),
)


def document_schema(stages: Iterable[Stage]) -> pa.Schema:
    """Return the schema of all columns that a model with these `stages` gives a document."""
    types = dict(_TOPIC_COLUMNS)
    for stage in stages:
        types |= stage.columns
    return pa.schema({name: types[name] for name in (*_RELEASED_ORDER, *types) if name in types})


def topic_columns(inferred: InferredBatch, ids: Ids) -> dict[str, pa.Array]:
    """Return the columns that need no stage, for a batch of documents."""
    documents, mixtures = inferred.documents, inferred.mixtures
    is_empty = documents.token_count == 0
    entries = pa.StructArray.from_arrays([ids.nodes[mixtures.indices], mixtures.data], ["topic_id", "weight"])
    return {
        "language": pa.array(np.take(LANGUAGES, documents.language), mask=documents.language == NO_LANGUAGE),
        "status": pa.array(np.select([inferred.is_ok, is_empty], ["ok", "empty"], "unknown_terms")),
        "token_count": pa.array(documents.token_count.astype(np.int32)),
        "known_share": pa.array(inferred.known_share, mask=is_empty),
        "topics": pa.ListArray.from_arrays(mixtures.indptr.astype(np.int32), entries, mask=pa.array(~inferred.is_ok)),
        "top_topic": inferred.column(ids.nodes[mixtures.first_indices]),
    }
