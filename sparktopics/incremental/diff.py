"""How tonight's input differs from the published documents."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sparktopics.corpus.columns import content_bytes
from sparktopics.corpus.partitioning import content_hash, count_unique_ids, text_key_of
from sparktopics.errors import InputError
from sparktopics.kernels.csr import Integers
from sparktopics.spark.scopes import cached, in_job_group

#: With no more published documents than this, their keys are sent to the input, whose text then needs no shuffle.
_MOST_BROADCAST = 1_000_000
_SAMPLE_DOCUMENTS, _SAMPLE_BYTES = 5_000, 10_000_000


class Texts(NamedTuple):
    """The difference by distinct texts, whichever documents have them."""

    former: int  # how many the library has
    merged: int  # how many fewer there are because changed documents have become copies
    gone: Integers  # the keys of those that no document has any more
    has_copies: bool  # an added or changed document has a text that the library has


class Diff(NamedTuple):
    marked: DataFrame  # the input, with `state`, facts of the former row, and content only where it is not the same
    former: DataFrame  # the published documents
    documents: int
    added: int
    changed: int
    deleted: int
    size: int  # in bytes, of those added or changed
    pending_texts: Future[Texts]

    @property
    def texts(self) -> Texts:
        return self.pending_texts.result()

    @property
    def touched(self) -> int:
        return self.added + self.changed + self.deleted

    @property
    def former_documents(self) -> int:
        return self.documents - self.added + self.deleted

    @property
    def new_documents(self) -> DataFrame:
        """The documents that were added or changed."""
        return self.marked.where("state != 'same'")

    def former_rows(self, are_untouched: bool) -> DataFrame:
        same = _hinted(self.marked.where("state = 'same'").select("doc_id"), self.documents)
        return self.former.join(same, "doc_id", "semi" if are_untouched else "anti")

    def sample(self) -> tuple[pa.Table, float]:
        """Some or all of the arrivals, on the driver; and how many each stands for."""
        count = self.added + self.changed
        share = max(min(_SAMPLE_DOCUMENTS / count, _SAMPLE_BYTES / (self.size + 1)), 50 / count)
        drawn = self.new_documents.where(
            F.pmod(F.xxhash64(F.col("doc_id").cast("string")), F.lit(2**30)) < share * 2**30
        )
        rows = [row.asDict() for row in drawn.fillna(False).collect()]
        return pa.Table.from_pylist(rows, to_arrow_schema(drawn.schema)), count / max(len(rows), 1)


def _hinted(keys: DataFrame, count: int) -> DataFrame:
    return F.broadcast(keys) if count <= _MOST_BROADCAST else keys


@contextmanager
def diff_against(documents: DataFrame, former: DataFrame, count: int, id_column: str, seed: int) -> Iterator[Diff]:
    """`documents` are `select_columns`' rows, which are read once. `former` has `count` rows, and ids of their type."""
    keys = former.select(
        "doc_id",
        _key(former, "expert_label", "title" in documents.columns).alias("former_key"),
        (F.col("status") == "empty").alias("was_empty"),
        ((F.col("status") == "unknown_terms") | F.col("is_stray").eqNullSafe(True)).alias("was_stray"),
        F.col("top_topic").alias("former_topic"),
        (F.col("token_count") * F.col("known_share")).alias("former_tokens"),
    )
    key = _key(documents, "label", "title" in documents.columns)
    state = F.when(F.col("former_key").isNull(), "added").when(key == F.col("former_key"), "same").otherwise("changed")
    marked = documents.withColumn("content_hash", content_hash()).join(_hinted(keys, count), "doc_id", "left")
    marked = marked.withColumns({"state": state, "text_key": text_key_of(F.col("content_hash"), seed)})
    marked = marked.withColumn("content", F.when(F.col("state") != "same", F.col("content"))).drop("former_key")
    with cached(marked), ThreadPoolExecutor(1) as pool:
        states = (F.count_if(F.col("state") == name) for name in ("added", "changed"))
        total, added, changed, size = count_unique_ids(marked, id_column, *states, F.sum(content_bytes(documents)))
        if not total:
            raise InputError("There is no usable text: the input has no rows.")
        if (deleted := count - (total - added)) or added or changed:
            # Spark works this out while the driver places the arrivals.
            texts = pool.submit(in_job_group(marked.sparkSession, _compare_texts), marked, former, deleted, seed)
        else:
            texts = pool.submit(Texts, count, 0, np.zeros(0, np.int64), has_copies=False)
        yield Diff(marked, former, total, added, changed, deleted, size, texts)


def _key(frame: DataFrame, label: str, has_titles: bool) -> Column:
    names = (label, "title") if has_titles else (label,)
    extras = (F.coalesce(name, F.lit("")) if name in frame.columns else F.lit("") for name in names)
    return F.xxhash64("content_hash", *extras)


def _compare_texts(marked: DataFrame, former: DataFrame, deleted: int, seed: int) -> Texts:
    rows = marked.select("text_key", "state").union(
        former.select(text_key_of(F.col("content_hash"), seed), F.lit("former"))
    )
    states = ("former", "same", "changed", "added")
    texts = rows.groupBy("text_key").agg(*(F.bool_or(F.col("state") == name).alias(name) for name in states))
    was_there, is_same, is_changed, is_added = map(F.col, states)
    ((before, after, copies, gone),) = texts.agg(
        F.count_if(was_there),
        F.count_if(is_same | is_changed),
        F.count_if(was_there & (is_changed | is_added)),
        F.collect_list(F.when(~(is_same | is_changed | is_added), F.col("text_key"))),
    ).collect()
    return Texts(before, before - after - deleted, np.array(gone, np.int64), has_copies=copies > 0)
