"""How tonight's input differs from the published documents."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sparktopics.corpus.columns import content_bytes
from sparktopics.corpus.partitioning import content_hash, count_unique_ids
from sparktopics.errors import InputError
from sparktopics.spark.scopes import cached

#: With no more published documents than this, their keys are sent to the input, whose text then needs no shuffle.
_MOST_BROADCAST = 1_000_000
_SAMPLE_DOCUMENTS, _SAMPLE_BYTES = 5_000, 10_000_000


class Difference(NamedTuple):
    marked: DataFrame  # the input, with `state`, the former status, and content only where it is not the same
    former: DataFrame  # the published documents, with ids of the input's type
    documents: int
    added: int
    changed: int
    deleted: int
    size: int  # in bytes, of those added or changed

    @property
    def touched(self) -> int:
        return self.added + self.changed + self.deleted

    @property
    def arrivals(self) -> DataFrame:
        """The documents that were added or changed."""
        return self.marked.where("state != 'same'")

    def former_rows(self, are_untouched: bool) -> DataFrame:
        same = _hinted(self.marked.where("state = 'same'").select("doc_id"), self.documents)
        return self.former.join(same, "doc_id", "semi" if are_untouched else "anti")

    def sample(self) -> tuple[pa.Table, float]:
        """Some or all of the arrivals, on the driver; and how many each stands for."""
        count = self.added + self.changed
        share = max(min(_SAMPLE_DOCUMENTS / count, _SAMPLE_BYTES / (self.size + 1)), 50 / count)
        drawn = self.arrivals.where(F.pmod(F.xxhash64(F.col("doc_id").cast("string")), F.lit(2**30)) < share * 2**30)
        drawn = drawn.withColumn("content_hash", content_hash()).fillna(False)
        rows = [row.asDict() for row in drawn.collect()]
        return pa.Table.from_pylist(rows, to_arrow_schema(drawn.schema)), count / max(len(rows), 1)


def _hinted(keys: DataFrame, count: int) -> DataFrame:
    return F.broadcast(keys) if count <= _MOST_BROADCAST else keys


def with_id_type(table: DataFrame, like: DataFrame) -> DataFrame:
    """An export may come with wider or quoted ids one night."""
    old, new = (frame.schema["doc_id"].dataType.simpleString() for frame in (table, like))
    if old == new:
        return table
    converted = table.withColumn("doc_id", F.expr(f"try_cast(cast(doc_id as string) as {new})"))
    if not converted.where("doc_id is null").isEmpty():
        raise InputError(
            f"The ids are {new} now, but the library has {old} ids that cannot be read as {new}."
            " Keep the ids' type, or use a new library."
        )
    return converted


@contextmanager
def compared(documents: DataFrame, published: DataFrame, count: int, id_column: str) -> Iterator[Difference]:
    """`documents` are `select_columns`' rows, which are read once. `published` has `count` rows."""
    former = with_id_type(published, documents)
    keys = former.select(
        "doc_id",
        _key(former, F.col("content_hash"), "expert_label", "title" in documents.columns).alias("former_key"),
        (F.col("status") == "empty").alias("was_empty"),
        ((F.col("status") == "unknown_terms") | F.col("is_stray").eqNullSafe(True)).alias("was_stray"),
    )
    key = _key(documents, content_hash(), "label", "title" in documents.columns)
    state = F.when(F.col("former_key").isNull(), "added").when(key == F.col("former_key"), "same").otherwise("changed")
    marked = documents.join(_hinted(keys, count), "doc_id", "left").withColumn("state", state).drop("former_key")
    with cached(marked.withColumn("content", F.when(F.col("state") != "same", F.col("content")))) as marked:
        total = count_unique_ids(marked, id_column)
        if not total:
            raise InputError("There is no usable text: the input has no rows.")
        counts = (F.count_if(F.col("state") == name) for name in ("added", "changed"))
        ((added, changed, size),) = marked.agg(*counts, F.sum(content_bytes(documents))).collect()
        yield Difference(marked, former, total, added, changed, count - (total - added), size or 0)


def _key(frame: DataFrame, content: Column, label: str, has_titles: bool) -> Column:
    names = (label, "title") if has_titles else (label,)
    return F.xxhash64(content, *(F.coalesce(name, F.lit("")) if name in frame.columns else F.lit("") for name in names))
