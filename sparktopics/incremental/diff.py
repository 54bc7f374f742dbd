"""How tonight's input differs from the published documents.

Documents are matched by id, and each gets a `state`: `added`, `changed` or `same`. *New documents* are those that
were added or changed. Texts are also compared whichever documents have them, by their text keys.
"""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sparktopics.arrow import with_columns
from sparktopics.corpus.columns import content_bytes
from sparktopics.corpus.partitioning import content_hash, count_unique_ids, text_key_column
from sparktopics.errors import InputError
from sparktopics.kernels.csr import Integers
from sparktopics.spark.scopes import cached, in_job_group
from sparktopics.stages.model import Model
from sparktopics.text.tokens import Tokens


@dataclass(frozen=True)
class DiffConstants:
    """The sizes of what a comparison moves."""

    #: The keys of up to so many documents are broadcast, so that the input's text needs no shuffle. Higher saves that
    #: shuffle in larger libraries, and takes more of every executor's memory.
    max_broadcast: int = 1_000_000
    #: About so many new documents, or bytes of them, are judged on the driver. More judge more exactly, and spare a
    #: small night the start of Spark's workers; but the driver works on one core.
    sample_documents: int = 5_000
    sample_bytes: int = 10_000_000
    #: So many are taken however long they are. Fewer would make the gate's estimates too rough.
    min_sample: int = 50


DIFF = DiffConstants()


class TextChanges(NamedTuple):
    """The difference in distinct texts, whichever documents have them."""

    previous: int  # how many the library has
    merged: int  # how many fewer there are because changed documents have become copies
    gone: Integers  # the keys of those that no document has any more
    has_copies: bool  # a new document has a text that the library has


class NewDocuments(NamedTuple):
    """A sample of tonight's added and changed documents, placed by the published model."""

    tokens: Tokens
    rows: pa.Table  # the columns of `Diff.marked`, and the model's
    weight: float  # how many documents each stands for

    @property
    def text_keys(self) -> Integers:
        """The key of each one's text."""
        return np.array(self.rows["text_key"])


class Diff(NamedTuple):
    """Tonight's input beside the published documents."""

    #: The input, with `content` only where it is not the same. It also has `state`, `content_hash` and `text_key`; and
    #: from the published row, `was_empty`, `was_stray`, `former_topic` and `former_tokens`.
    marked: DataFrame
    published: DataFrame
    documents: int  # in the input
    added: int
    changed: int
    deleted: int
    new_bytes: int  # of the new documents' content
    pending_texts: Future[TextChanges]

    @property
    def texts(self) -> TextChanges:
        """The difference in texts. Spark works it out in the background, so this may wait."""
        return self.pending_texts.result()

    @property
    def new_count(self) -> int:
        """How many documents were added or changed."""
        return self.added + self.changed

    @property
    def touched(self) -> int:
        """How many documents were added, changed or deleted."""
        return self.new_count + self.deleted

    @property
    def published_count(self) -> int:
        """How many documents the library has."""
        return self.documents - self.added + self.deleted

    @property
    def new_documents(self) -> DataFrame:
        """The rows of `marked` that were added or changed."""
        return self.marked.where("state != 'same'")

    def published_rows(self, *, untouched: bool) -> DataFrame:
        """Return the published rows of the documents that are `untouched`; or else those changed or deleted."""
        same = _broadcast_if_few(self.marked.where("state = 'same'").select("doc_id"), self.documents)
        return self.published.join(same, "doc_id", "semi" if untouched else "anti")

    def sample(self) -> tuple[pa.Table, float]:
        """Return some or all of `new_documents` on the driver, and how many each stands for. There must be some."""
        affordable = min(DIFF.sample_documents / self.new_count, DIFF.sample_bytes / (self.new_bytes + 1))
        share = max(affordable, DIFF.min_sample / self.new_count)
        id_hash = F.pmod(F.xxhash64(F.col("doc_id").cast("string")), F.lit(2**30))
        drawn = self.new_documents.where(id_hash < share * 2**30)
        rows = [row.asDict() for row in drawn.fillna(False).collect()]
        return pa.Table.from_pylist(rows, to_arrow_schema(drawn.schema)), self.new_count / max(len(rows), 1)

    def place_sample(self, model: Model) -> NewDocuments | None:
        """Return a sample of the new documents as `model` places them; None if there are none."""
        if not self.new_count:
            return None
        rows, weight = self.sample()
        if not len(rows):
            return None
        tokens = model.tokenise(rows["content"])
        return NewDocuments(tokens, with_columns(rows, model.columns(tokens)), weight)


@contextmanager
def diff_against(documents: DataFrame, published: DataFrame, count: int, id_column: str, seed: int) -> Iterator[Diff]:
    """Yield the difference, which stays cached until the block ends. The input is read once.

    Args:
        documents: Tonight's, as `select_columns` gives them.
        published: The library's `documents` table, with ids of the same type.
        count: Its number of rows.
        id_column: The name of the ids in the input, for error messages.
        seed: The library's, on which text keys depend.

    Raises:
        InputError: The input has no rows, or an id is null or repeated.
    """
    marked = _mark(documents, published, count, seed)
    with cached(marked), ThreadPoolExecutor(1) as pool:
        states = (F.count_if(F.col("state") == name) for name in ("added", "changed"))
        total, added, changed, size = count_unique_ids(marked, id_column, *states, F.sum(content_bytes(documents)))
        if not total:
            raise InputError("There is no usable text: the input has no rows.")
        deleted = count - (total - added)
        if added or changed or deleted:  # Spark compares the texts while the driver places the new documents
            texts = pool.submit(in_job_group(marked.sparkSession, _compare_texts), marked, published, deleted, seed)
        else:
            texts = pool.submit(TextChanges, count, 0, np.zeros(0, np.int64), has_copies=False)
        yield Diff(marked, published, total, added, changed, deleted, size, texts)


def _mark(documents: DataFrame, published: DataFrame, count: int, seed: int) -> DataFrame:
    """The rows of `Diff.marked`."""
    has_titles = "title" in documents.columns
    facts = published.select(
        "doc_id",
        _row_hash(published, "expert_label", has_titles).alias("former_hash"),
        (F.col("status") == "empty").alias("was_empty"),
        ((F.col("status") == "unknown_terms") | F.col("is_stray").eqNullSafe(True)).alias("was_stray"),
        F.col("top_topic").alias("former_topic"),
        (F.col("token_count") * F.col("known_share")).alias("former_tokens"),
    )
    is_same = _row_hash(documents, "label", has_titles) == F.col("former_hash")
    state = F.when(F.col("former_hash").isNull(), "added").when(is_same, "same").otherwise("changed")
    joined = documents.withColumn("content_hash", content_hash()).join(
        _broadcast_if_few(facts, count), "doc_id", "left"
    )
    marked = joined.withColumns({"state": state, "text_key": text_key_column(F.col("content_hash"), seed)})
    return marked.withColumn("content", F.when(F.col("state") != "same", F.col("content"))).drop("former_hash")


def _broadcast_if_few(keys: DataFrame, count: int) -> DataFrame:
    return F.broadcast(keys) if count <= DIFF.max_broadcast else keys


def _row_hash(frame: DataFrame, label_column: str, has_titles: bool) -> Column:
    """A hash of all that makes a document count as changed: its content, its label, and perhaps its title."""
    names = (label_column, "title") if has_titles else (label_column,)
    extras = (F.coalesce(name, F.lit("")) if name in frame.columns else F.lit("") for name in names)
    return F.xxhash64("content_hash", *extras)


def _compare_texts(marked: DataFrame, published: DataFrame, deleted: int, seed: int) -> TextChanges:
    published_keys = published.select(text_key_column(F.col("content_hash"), seed), F.lit("published"))
    rows = marked.select("text_key", "state").union(published_keys)
    states = ("published", "same", "changed", "added")
    texts = rows.groupBy("text_key").agg(*(F.bool_or(F.col("state") == name).alias(name) for name in states))
    was_there, is_same, is_changed, is_added = map(F.col, states)
    ((before, after, copies, gone),) = texts.agg(
        F.count_if(was_there),
        F.count_if(is_same | is_changed),
        F.count_if(was_there & (is_changed | is_added)),
        F.collect_list(F.when(~(is_same | is_changed | is_added), F.col("text_key"))),
    ).collect()
    return TextChanges(before, before - after - deleted, np.array(gone, np.int64), has_copies=copies > 0)
