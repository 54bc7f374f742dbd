"""Applying a model to every document of a DataFrame."""

import pickle
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from sparktopics.corpus.tokenising import TokenBlock, tokenise_batch
from sparktopics.errors import SettingsError
from sparktopics.model.scoring import PLACEMENT, Model
from sparktopics.settings import Settings


def check_content(model: Model, settings: Settings) -> None:
    if model.analyser is None and not settings.tokens_column:
        raise SettingsError("This model was trained on a tokens column, so it needs one: name it with --tokens-column.")
    if model.analyser is not None and settings.tokens_column:
        raise SettingsError("This model was trained on text, so it needs text, not --tokens-column.")


def place_blocks(tokenised: DataFrame, keys: StructType, model: Callable[[], Model]) -> DataFrame:
    """The `documents` table for the corpus that the model was fitted to, from `tokenise`'s blocks."""

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for payload in batch["block"]:
                yield _place(pickle.loads(payload.as_buffer()), model(), are_members=True)

    return tokenised.select("block").mapInArrow(place, _schema(keys))


def place_texts(spread: DataFrame, model: Callable[[], Model], are_members: bool) -> DataFrame:
    """The same columns for any documents, from `spread_out`'s rows."""

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield _place(tokenise_batch(batch, model().analyser), model(), are_members)

    return spread.mapInArrow(place, _schema(spread.schema))


def _schema(keys: StructType) -> StructType:
    return StructType([keys["doc_id"], keys["content_hash"], *from_arrow_schema(PLACEMENT)])


def _place(block: TokenBlock, model: Model, are_members: bool) -> pa.RecordBatch:
    columns = model.columns(model.vocabulary.encode(block.tokens), are_members)
    arrays = [*block.keys.columns, *(columns[name] for name in PLACEMENT.names)]
    return pa.record_batch(arrays, [*block.keys.schema.names, *PLACEMENT.names])
