"""Placing every document of a DataFrame: running a `Model` over it, in Arrow batches, to get the `documents` table.

That table has the *key columns*, which come from the input, and then the model's. Each function takes the model as a
callable, so that a broadcast is read on the executors, and its `schema` beside it.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from sparktopics.config.settings import Settings
from sparktopics.corpus.tokenising import split_large_batches, tokenise_batch
from sparktopics.errors import SettingsError
from sparktopics.stages.model import Model
from sparktopics.text.tokens import Tokens

#: The key columns: each one's name in `partition_documents`' rows, and in `documents`.
_KEY_COLUMNS = {
    "doc_id": "doc_id",
    "content_hash": "content_hash",
    "label": "expert_label",
    "title": "title",
    "excerpt": "excerpt",
}


def key_columns(names: list[str]) -> list[str]:
    """Return those of the input's column `names` that go into `documents`, in its order."""
    return [name for name in _KEY_COLUMNS if name in names]


def published_columns(names: list[str], schema: pa.Schema) -> list[str]:
    """Return the names of all columns of `documents`, for an input with the columns `names` and a model's `schema`."""
    return [*(_KEY_COLUMNS[name] for name in key_columns(names)), *schema.names]


def check_content(model: Model, settings: Settings) -> None:
    """Raise SettingsError if `settings` name text for a model that was trained on tokens, or the reverse."""
    if model.analyser is None and not settings.tokens_column:
        raise SettingsError("This model was trained on a tokens column, so it needs one: name it with --tokens-column.")
    if model.analyser is not None and settings.tokens_column:
        raise SettingsError("This model was trained on text, so it needs text, not --tokens-column.")


def place_texts(rows: DataFrame, schema: pa.Schema, model: Callable[[], Model]) -> DataFrame:
    """Return the `documents` table, lazily, from the `rows` of `partition_documents`."""
    keys = rows.select(key_columns(rows.columns)).schema
    names = keys.names

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in split_large_batches(batches):
            yield _place_batch(batch.select(names), tokenise_batch(batch, model().analyser), model())

    return rows.mapInArrow(place, _output_schema(keys, schema)).toDF(*published_columns(names, schema))


def place_corpus(rows: DataFrame, tokenised: DataFrame, schema: pa.Schema, model: Callable[[], Model]) -> DataFrame:
    """Return the same as `place_texts`, for `rows` that have been `tokenised` already."""
    keys = rows.select(key_columns(rows.columns)).schema
    return place_blocks(tokenised, keys, schema, model).toDF(*published_columns(keys.names, schema))


def place_blocks(tokenised: DataFrame, keys: StructType, schema: pa.Schema, model: Callable[[], Model]) -> DataFrame:
    """Return the input's columns `keys`, under their own names, and the model's, from the blocks of `tokenise`."""
    names = keys.names

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for payload in batch["block"]:
                block = pickle.loads(payload.as_buffer())
                yield _place_batch(block.keys.select(names), block.tokens, model())

    return tokenised.select("block").mapInArrow(place, _output_schema(keys, schema))


def _output_schema(keys: StructType, schema: pa.Schema) -> StructType:
    return StructType([*keys, *from_arrow_schema(schema)])


def _place_batch(keys: pa.RecordBatch, tokens: Tokens, model: Model) -> pa.RecordBatch:
    columns, names = model.columns(tokens), model.schema.names
    return pa.record_batch([*keys.columns, *(columns[name] for name in names)], [*keys.schema.names, *names])
