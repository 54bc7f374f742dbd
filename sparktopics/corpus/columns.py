"""Picking the id and the text out of a DataFrame."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BinaryType, DataType, DecimalType, IntegralType, NullType, StringType

from sparktopics.errors import InputError
from sparktopics.settings import Settings

_TEXT_TYPES = (StringType, BinaryType, NullType)


def columns_in_use(settings: Settings) -> list[tuple[str, str]]:
    """Each column's name, and the option that names it. The id comes first."""
    if settings.tokens_column:
        return [(settings.id_column, "--id-column"), (settings.tokens_column, "--tokens-column")]
    return [(settings.id_column, "--id-column"), *((name, "--text-column") for name in settings.text_column)]


def find_column(names: Sequence[str], wanted: str, option: str, where: str) -> str:
    """Case does not matter, as in Spark."""
    matches = [name for name in names if name.lower() == wanted.lower()]
    if len(matches) == 1:
        return matches[0]
    problem = f"has {len(matches)} columns called" if matches else "has no column"
    raise InputError(f"{where} {problem} {wanted!r}. Name one with {option}; the columns are: {', '.join(names)}.")


def select_documents(frame: DataFrame, settings: Settings) -> DataFrame:
    """`doc_id` and `content`, which is a string, or an array of them if the settings name a tokens column."""
    names = [find_column(frame.columns, *wanted, where="The input") for wanted in columns_in_use(settings)]
    (id_name, id_type), *contents = ((name, frame.schema[name].dataType) for name in names)
    is_whole_decimal = isinstance(id_type, DecimalType) and id_type.scale == 0
    if not (is_whole_decimal or isinstance(id_type, IntegralType | StringType | BinaryType)):
        raise InputError(f"The id column {id_name!r} is {id_type.simpleString()}, but ids must be integers or strings.")
    content = _tokens(*contents[0]) if settings.tokens_column else F.concat_ws(" \n", *(_text(*c) for c in contents))
    return frame.select(_column(id_name).alias("doc_id"), content.alias("content"))


def _column(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def _is_text_array(kind: DataType) -> bool:
    return isinstance(kind, ArrayType) and isinstance(kind.elementType, _TEXT_TYPES)


def _tokens(name: str, kind: DataType) -> Column:
    if not _is_text_array(kind):
        raise InputError(f"The tokens column {name!r} is {kind.simpleString()}, but it must be array<string>.")
    return _column(name).cast("array<string>")


def _text(name: str, kind: DataType) -> Column:
    if not (_is_text_array(kind) or isinstance(kind, _TEXT_TYPES)):
        raise InputError(f"The text column {name!r} is {kind.simpleString()}, but it must hold strings.")
    return _column(name).cast("array<string>" if isinstance(kind, ArrayType) else "string")
