"""Applying a model to every document of a DataFrame."""

import pickle
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from sparktopics.config.settings import Settings
from sparktopics.corpus.tokenising import bounded, tokens_of
from sparktopics.errors import SettingsError
from sparktopics.stages.model import Model
from sparktopics.text.tokens import Tokens


def key_columns(names: list[str]) -> list[str]:
    """Those of `partition_documents`'s columns that go into `documents`."""
    return [name for name in ("doc_id", "content_hash", "label", "title", "excerpt") if name in names]


def key_schema(spread: DataFrame) -> StructType:
    return spread.select(key_columns(spread.columns)).schema


def check_content(model: Model, settings: Settings) -> None:
    if model.analyser is None and not settings.tokens_column:
        raise SettingsError("This model was trained on a tokens column, so it needs one: name it with --tokens-column.")
    if model.analyser is not None and settings.tokens_column:
        raise SettingsError("This model was trained on text, so it needs text, not --tokens-column.")


def place_blocks(tokenised: DataFrame, keys: StructType, placement: pa.Schema, model: Callable[[], Model]) -> DataFrame:
    """The columns `keys`, and the model's, from `tokenise`'s blocks."""
    names = keys.names

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for payload in batch["block"]:
                block = pickle.loads(payload.as_buffer())
                yield _place(block.keys.select(names), block.tokens, model())

    return tokenised.select("block").mapInArrow(place, _schema(keys, placement))


def place_texts(spread: DataFrame, placement: pa.Schema, model: Callable[[], Model]) -> DataFrame:
    """The `documents` table, from `partition_documents`'s rows."""
    names = key_columns(spread.columns)

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in bounded(batches):
            yield _place(batch.select(names), tokens_of(batch, model().analyser), model())

    return spread.mapInArrow(place, _schema(key_schema(spread), placement)).withColumnRenamed("label", "expert_label")


def _schema(keys: StructType, placement: pa.Schema) -> StructType:
    return StructType([*keys, *from_arrow_schema(placement)])


def _place(keys: pa.RecordBatch, tokens: Tokens, model: Model) -> pa.RecordBatch:
    columns, names = model.columns(tokens), model.schema.names
    return pa.record_batch([*keys.columns, *map(columns.get, names)], [*keys.schema.names, *names])
