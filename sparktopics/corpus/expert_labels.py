"""Expert labels: reading a column of them, and listing its classes."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, BooleanType, DataType, FractionalType, IntegralType, NullType, StringType

from sparktopics.config.limits import MAX_TOPICS
from sparktopics.errors import InputError

_SPACE_AT_ENDS = r"^[\s\p{Z}\uFEFF]+|[\s\p{Z}\uFEFF]+$"


def as_label(column: Column, name: str, kind: DataType) -> Column:
    """A string, or null for no label. Blanks and NaN are how spreadsheets and pandas say so."""
    if isinstance(kind, FractionalType):  # pandas makes floats of whole numbers with gaps
        return F.when(~F.isnan(column), F.regexp_replace(column.cast("string"), r"\.0+$", ""))
    if not isinstance(kind, StringType | BinaryType | IntegralType | BooleanType | NullType):
        raise InputError(f"The label column {name!r} is {kind.simpleString()}, but must hold one string or number.")
    trimmed = F.regexp_replace(column.cast("string"), _SPACE_AT_ENDS, "")
    return F.when(trimmed != "", trimmed)


def find_classes(
    documents: DataFrame, column: str, most: int = MAX_TOPICS, reason: str = "the limit. Is it the right column?"
) -> tuple[str, ...]:
    """The distinct labels, sorted."""
    distinct = documents.select(column).dropna().distinct()
    names = sorted(row[0] for row in distinct.limit(most + 1).collect())
    if len(names) > most:
        raise InputError(f"The {column} column has {distinct.count():,} labels, but may have only {most:,}, {reason}")
    if not names:
        raise InputError(f"The {column} column holds no label: it is null or blank in every row.")
    return tuple(names)
