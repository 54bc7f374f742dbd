"""Picking the id, the content and the labels out of a user's DataFrame, under the names that the rest of the code uses.

A document's *content* is its text, joined from one column or several, or else its list of ready-made tokens.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BinaryType, DataType, DecimalType, IntegralType, NullType, StringType

from sparktopics.config.limits import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_TOKENS, MAX_TITLE_CHARACTERS
from sparktopics.config.settings import Settings
from sparktopics.corpus.expert_labels import as_label
from sparktopics.errors import InputError
from sparktopics.spark.failures import failing_column
from sparktopics.spark.session import check_classic

_TEXT_TYPES = (StringType, BinaryType, NullType)
#: The assumed size of a ready-made token. Higher gives a corpus of tokens more partitions, each of which is smaller.
_BYTES_PER_TOKEN = 8


class ColumnSpec(NamedTuple):
    """A column of the input that a run needs.

    Attributes:
        role: What it is for. The option `--ROLE-column` names it.
        name: Its name in the input, in any case.
    """

    role: Literal["id", "text", "tokens", "label", "parent", "title"]
    name: str


def columns_in_use(settings: Settings) -> list[ColumnSpec]:
    """List the columns that `settings` name, with the id first. A tokens column is used instead of the text."""
    columns = [ColumnSpec("id", settings.id_column)]
    if settings.tokens_column:
        columns.append(ColumnSpec("tokens", settings.tokens_column))
    else:
        columns += [ColumnSpec("text", name) for name in settings.text_column]
    if settings.label_column:
        columns.append(ColumnSpec("label", settings.label_column))
    if settings.title_column:
        columns.append(ColumnSpec("title", settings.title_column))
    return columns


def find_column(names: Sequence[str], wanted: ColumnSpec, where: str) -> str:
    """Return the one of `names` that is the `wanted` column. Case does not matter, as in Spark.

    Raises:
        InputError: None matches, or several do. The message begins with `where`, such as a file's name.
    """
    matches = [name for name in names if name.lower() == wanted.name.lower()]
    if len(matches) == 1:
        return matches[0]
    problem = f"has {len(matches)} columns called" if matches else "has no column"
    advice = f"Name one with --{wanted.role}-column; the columns are: {', '.join(names)}."
    raise InputError(f"{where} {problem} {wanted.name!r}. {advice}")


def select_columns(frame: DataFrame, wanted: Sequence[ColumnSpec]) -> DataFrame:
    """Select the `wanted` columns of a user's DataFrame, check their types, and give them our names.

    Args:
        frame: The input.
        wanted: The columns to take, with the id first.

    Returns:
        `doc_id` and, as far as they are wanted, `label`, `parent`, `title` and `content`. A document that is past a
        limit fails the job that reads its content.

    Raises:
        InputError: A column is missing or ambiguous, or has a type that its role does not allow.
        SettingsError: The DataFrame belongs to Spark Connect.
    """
    check_classic(frame)
    columns: list[Column] = []
    texts: list[Column] = []
    for column in wanted:
        name = find_column(frame.columns, column, where="The input")
        kind = frame.schema[name].dataType
        if column.role == "id":
            doc_id = _id_column(name, kind)
            columns.append(doc_id.alias("doc_id"))
        elif column.role == "text":
            texts.append(_text_column(name, kind))
        elif column.role == "tokens":
            tokens = _tokens_column(name, kind)
            columns.append(_limited_content(tokens, F.array_size(tokens), MAX_DOCUMENT_TOKENS, "tokens", doc_id))
        elif column.role == "title":
            columns.append(_title_column(name, kind).alias("title"))
        else:
            columns.append(as_label(quoted(name), name, kind).alias(column.role))
    if texts:
        text = F.concat_ws(" \n", *texts)
        # Samples follow a hash of the text, so line ends that give the same terms must give the same hash.
        normalised = F.replace(text, F.lit("\r\n"), F.lit("\n"))
        columns.append(_limited_content(normalised, F.octet_length(text), MAX_DOCUMENT_BYTES, "bytes", doc_id))
    return frame.select(*columns)


def with_excerpts(documents: DataFrame, characters: int) -> DataFrame:
    """Add the column `excerpt`, with the first so many `characters` of the content on one line; unless that is 0."""
    if not characters:
        return documents
    return documents.withColumn("excerpt", _beginning(F.concat_ws(" ", "content"), characters))


def content_bytes(documents: DataFrame) -> Column:
    """Return the size of each document's content in bytes. For lists of tokens, it is an estimate."""
    return F.octet_length("content") if has_text(documents) else _BYTES_PER_TOKEN * F.array_size("content")


def has_text(documents: DataFrame) -> bool:
    """Whether the documents' content is text, rather than lists of tokens."""
    return isinstance(documents.schema["content"].dataType, StringType)


def quoted(name: str) -> Column:
    """Return the column with exactly this name, which may hold dots, spaces or backticks."""
    return F.col("`" + name.replace("`", "``") + "`")


def _id_column(name: str, kind: DataType) -> Column:
    is_whole_decimal = isinstance(kind, DecimalType) and kind.scale == 0
    if not (is_whole_decimal or isinstance(kind, IntegralType | StringType | BinaryType)):
        raise InputError(f"The id column {name!r} is {kind.simpleString()}, but ids must be integers or strings.")
    return quoted(name)


def _text_column(name: str, kind: DataType) -> Column:
    if not (_is_text_array(kind) or isinstance(kind, _TEXT_TYPES)):
        raise InputError(f"The text column {name!r} is {kind.simpleString()}, but it must hold strings.")
    return _as_strings(name, kind)


def _tokens_column(name: str, kind: DataType) -> Column:
    if not _is_text_array(kind):
        raise InputError(f"The tokens column {name!r} is {kind.simpleString()}, but it must be array<string>.")
    return _as_strings(name, kind)


def _title_column(name: str, kind: DataType) -> Column:
    """Return a column of any type as one short line, or null where it is empty."""
    title = F.concat_ws(" ", _as_strings(name, kind))
    return F.when(title != "", _beginning(title, MAX_TITLE_CHARACTERS))


def _is_text_array(kind: DataType) -> bool:
    return isinstance(kind, ArrayType) and isinstance(kind.elementType, _TEXT_TYPES)


def _as_strings(name: str, kind: DataType) -> Column:
    """Cast a column to a string or, if it is an array, to an array of them."""
    return quoted(name).cast("array<string>" if isinstance(kind, ArrayType) else "string")


def _beginning(text: Column, characters: int) -> Column:
    """Return the first so many `characters` of a text, on one line."""
    # The replacing also mends bytes that are not UTF-8, which Arrow's readers would refuse.
    return F.regexp_replace(F.substring(text, 1, characters), r"\s+", " ")


def _limited_content(content: Column, size: Column, limit: int, unit: str, doc_id: Column) -> Column:
    """Return the column `content`, which fails its job at a document whose `size` is above `limit`."""
    message = f"A document may have {limit:,} {unit}, but '%.100s' has %,d. Split it."
    refusal = failing_column(InputError, F.format_string(message, doc_id.cast("string"), size))
    return F.when(size > limit, refusal).otherwise(content).alias("content")
