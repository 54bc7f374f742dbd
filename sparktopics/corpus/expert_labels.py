"""Reading a column of expert labels, and listing its classes.

An *expert label* is a category that the user's data gives a document. The distinct labels are the *classes*.
"""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, BooleanType, DataType, FractionalType, IntegralType, NullType, StringType

from sparktopics.config.limits import MAX_TOPICS
from sparktopics.errors import InputError

_SPACE_AT_ENDS = r"^[\s\p{Z}\uFEFF]+|[\s\p{Z}\uFEFF]+$"


def as_label(column: Column, name: str, kind: DataType) -> Column:
    """Convert a column to labels: trimmed strings, with null for a document that has none.

    Blanks and NaN become null too, as they are how spreadsheets and pandas say that there is no value.

    Args:
        column: The values.
        name: The column's name, for the message.
        kind: Its type.

    Raises:
        InputError: The type is not a string, a number or a boolean.
    """
    if isinstance(kind, FractionalType):  # pandas makes floats of whole numbers with gaps
        return F.when(~F.isnan(column), F.regexp_replace(column.cast("string"), r"\.0+$", ""))
    if not isinstance(kind, StringType | BinaryType | IntegralType | BooleanType | NullType):
        raise InputError(f"The label column {name!r} is {kind.simpleString()}, but must hold one string or number.")
    trimmed = F.regexp_replace(column.cast("string"), _SPACE_AT_ENDS, "")
    return F.when(trimmed != "", trimmed)


def find_classes(
    documents: DataFrame, column: str, max_classes: int = MAX_TOPICS, reason: str = "the limit. Is it the right column?"
) -> tuple[str, ...]:
    """Return the distinct labels in a column, sorted.

    Args:
        documents: Rows as `select_columns` gives them.
        column: "label" or "parent".
        max_classes: How many there may be.
        reason: Ends the message if there are more.

    Raises:
        InputError: There is no label, or there are too many.
    """
    distinct = documents.select(column).dropna().distinct()
    names = sorted(row[0] for row in distinct.limit(max_classes + 1).collect())
    if len(names) > max_classes:
        count = distinct.count()
        raise InputError(f"The {column} column has {count:,} labels, but may have only {max_classes:,}, {reason}")
    if not names:
        raise InputError(f"The {column} column holds no label: it is null or blank in every row.")
    return tuple(names)
