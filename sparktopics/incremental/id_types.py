"""Giving tonight's ids the type of the library's, so that one column of a feed can name both."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.errors import InputError


def id_kind(frame: DataFrame) -> str:
    """Return `string`, `binary` or `integer` for its `doc_id`. Integers of any width are one kind."""
    name = _id_type(frame)
    return name if name in ("string", "binary") else "integer"


def with_one_id_type(documents: DataFrame, published: DataFrame) -> tuple[DataFrame, DataFrame]:
    """Return both frames with one type of id: the wider of two integer types, or else the library's.

    Raises:
        InputError: An id would be spelt otherwise in the other type, as "007" would. A reader of the feed could not
            tell which document is meant.
    """
    new, old = _id_type(documents), _id_type(published)
    if new == old:
        return documents, published
    if id_kind(documents) == id_kind(published):
        wider = _id_type(documents.select("doc_id").union(published.select("doc_id")))
        return _converted(documents, wider), _converted(published, wider)
    for frame, whose, own, other in ((published, "the library", old, new), (documents, "the input", new, old)):
        spelling = F.expr(f"cast(try_cast(cast(doc_id as string) as {other}) as string)")
        unlike = frame.where(~spelling.eqNullSafe(F.col("doc_id").cast("string"))).orderBy("doc_id")
        for row in unlike.select("doc_id").take(1):
            raise InputError(
                f"The ids are {new} now, but {whose} has {own} ids that cannot be read as {other} without changing, "
                f"such as {str(row.doc_id)[:100]!r}. Export them as {old} again, or use a new library."
            )
    return _converted(documents, old), published


def _id_type(frame: DataFrame) -> str:
    return frame.schema["doc_id"].dataType.simpleString()


def _converted(frame: DataFrame, kind: str) -> DataFrame:
    return frame.withColumn("doc_id", F.col("doc_id").cast("string").cast(kind))
