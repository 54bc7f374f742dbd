"""Picking the id, the text and the labels out of a DataFrame."""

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


class ColumnSpec(NamedTuple):
    role: Literal["id", "text", "tokens", "label", "parent", "title"]  # the option --ROLE-column names it
    name: str


def columns_in_use(settings: Settings) -> list[ColumnSpec]:
    """The id comes first."""
    texts = [ColumnSpec("text", name) for name in settings.text_column]
    content = [ColumnSpec("tokens", settings.tokens_column)] if settings.tokens_column else texts
    label = [ColumnSpec("label", settings.label_column)] if settings.label_column else []
    title = [ColumnSpec("title", settings.title_column)] if settings.title_column else []
    return [ColumnSpec("id", settings.id_column), *content, *label, *title]


def find_column(names: Sequence[str], wanted: ColumnSpec, where: str) -> str:
    """Case does not matter, as in Spark."""
    matches = [name for name in names if name.lower() == wanted.name.lower()]
    if len(matches) == 1:
        return matches[0]
    problem = f"has {len(matches)} columns called" if matches else "has no column"
    advice = f"Name one with --{wanted.role}-column; the columns are: {', '.join(names)}."
    raise InputError(f"{where} {problem} {wanted.name!r}. {advice}")


def select_columns(frame: DataFrame, wanted: Sequence[ColumnSpec]) -> DataFrame:
    """`doc_id`; and, if they are wanted, `label`, `parent`, `title`, and `content`, which is a text or its tokens."""
    check_classic(frame)
    columns, texts = [], []
    for column in wanted:
        name = find_column(frame.columns, column, where="The input")
        kind = frame.schema[name].dataType
        if column.role == "id":
            columns.append((doc_id := _id(name, kind)).alias("doc_id"))
        elif column.role == "text":
            texts.append(_text(name, kind))
        elif column.role == "tokens":
            tokens = _tokens(name, kind)
            columns.append(_within(tokens, F.array_size(tokens), MAX_DOCUMENT_TOKENS, "tokens", doc_id))
        elif column.role == "title":
            title = F.concat_ws(" ", quoted(name).cast("array<string>" if isinstance(kind, ArrayType) else "string"))
            columns.append(F.when(title != "", _beginning(title, MAX_TITLE_CHARACTERS)).alias("title"))
        else:
            columns.append(as_label(quoted(name), name, kind).alias(column.role))
    if texts:
        text = F.concat_ws(" \n", *texts)
        # Samples follow a hash of the text, so line ends that give the same terms must give the same hash.
        columns.append(
            _within(
                F.replace(text, F.lit("\r\n"), F.lit("\n")), F.octet_length(text), MAX_DOCUMENT_BYTES, "bytes", doc_id
            )
        )
    return frame.select(*columns)


def with_excerpts(documents: DataFrame, characters: int) -> DataFrame:
    if not characters:
        return documents
    return documents.withColumn("excerpt", _beginning(F.concat_ws(" ", "content"), characters))


def _beginning(text: Column, characters: int) -> Column:
    """On one line. The pattern also mends bytes that are not UTF-8, which Arrow's readers would refuse."""
    return F.regexp_replace(F.substring(text, 1, characters), r"\s+", " ")


def content_bytes(documents: DataFrame) -> Column:
    """For lists of tokens, an estimate."""
    return F.octet_length("content") if has_text(documents) else 8 * F.array_size("content")


def has_text(documents: DataFrame) -> bool:
    return isinstance(documents.schema["content"].dataType, StringType)


def _within(content: Column, size: Column, limit: int, unit: str, doc_id: Column) -> Column:
    message = f"A document may have {limit:,} {unit}, but '%.100s' has %,d. Split it."
    refusal = failing_column(InputError, F.format_string(message, doc_id.cast("string"), size))
    return F.when(size > limit, refusal).otherwise(content).alias("content")


def _id(name: str, kind: DataType) -> Column:
    is_whole_decimal = isinstance(kind, DecimalType) and kind.scale == 0
    if not (is_whole_decimal or isinstance(kind, IntegralType | StringType | BinaryType)):
        raise InputError(f"The id column {name!r} is {kind.simpleString()}, but ids must be integers or strings.")
    return quoted(name)


def quoted(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def _is_text_array(kind: DataType) -> bool:
    return isinstance(kind, ArrayType) and isinstance(kind.elementType, _TEXT_TYPES)


def _tokens(name: str, kind: DataType) -> Column:
    if not _is_text_array(kind):
        raise InputError(f"The tokens column {name!r} is {kind.simpleString()}, but it must be array<string>.")
    return quoted(name).cast("array<string>")


def _text(name: str, kind: DataType) -> Column:
    if not (_is_text_array(kind) or isinstance(kind, _TEXT_TYPES)):
        raise InputError(f"The text column {name!r} is {kind.simpleString()}, but it must hold strings.")
    return quoted(name).cast("array<string>" if isinstance(kind, ArrayType) else "string")
