"""Settings from config files, `--set` and keywords: reading them, merging them, and validating the result.

Each source is read into `FlatSettings`, a dictionary by dotted name whose values are not yet checked. `overlay` merges
those, and `validate` makes `Settings` of the result.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sparktopics.config.settings import RunOptions, Settings, descriptions
from sparktopics.errors import SettingsError, suggestion

#: Settings by dotted name, as in {"training.max_rounds": 50}.
FlatSettings = dict[str, Any]
Section = TypeVar("Section", bound=BaseModel)

#: A # inside a word, as in "C#", starts no comment.
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
_LISTED_WORD = re.compile(r'[^\s,;"，、]+')


def flatten(table: Mapping[str, Any], prefix: str = "") -> FlatSettings:
    """Turn nested tables into dotted names that begin with `prefix`. Hyphens become underscores, except in Spark's."""
    flat: FlatSettings = {}
    for key, value in table.items():
        name = prefix + key
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{name}.")
        else:
            flat[name if name.startswith("spark.") else name.replace("-", "_")] = value
    return flat


def read_config(path: Path) -> FlatSettings:
    """Read the settings in a TOML file. A relative path in `stop_words` is taken from that file's folder.

    Raises:
        SettingsError: The file cannot be read, or is not valid TOML.
    """
    try:
        given = flatten(tomllib.loads(_read_text(path, "config file")))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"The config file {path} is not valid TOML: {error}.") from None
    stop_words = given.get("stop_words")
    if isinstance(stop_words, str) and stop_words:
        given["stop_words"] = path.parent / os.path.expanduser(stop_words)
    return given


def read_words(path: Path) -> list[str]:
    """Read a file of words that are separated by lines, spaces, commas or semicolons. A # starts a comment.

    Raises:
        SettingsError: The file cannot be read as text.
    """
    return _LISTED_WORD.findall(_COMMENT.sub("", _read_text(path, "word list")))


def _read_text(path: Path, kind: str) -> str:
    """Read a user's text file, which errors call a `kind`."""
    try:
        data = path.expanduser().read_bytes()
        return data.decode(json.detect_encoding(data))  # Windows editors write UTF-8 or UTF-16, with a byte order mark
    except OSError as error:
        raise SettingsError(f"The {kind} {path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"The {kind} {path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_assignments(assignments: Iterable[str]) -> FlatSettings:
    """Parse the `key=value` arguments of `--set`. A value in quotes or brackets is TOML; any other stays a string.

    Raises:
        SettingsError: An argument has no `=`, or its TOML is invalid. The message leaves out the value, which may be
            a secret.
    """
    given: FlatSettings = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            key_without_value = re.split(r"[: ]", key)[0]
            raise SettingsError(f"--set needs key=value, but {key_without_value!r} has no =.")
        is_toml = value.startswith(("[", '"', "'"))
        try:
            given[key] = tomllib.loads(f"value = {value}")["value"] if is_toml else value
        except tomllib.TOMLDecodeError:
            raise SettingsError(f"The value in --set {key} is not valid TOML.") from None
    return flatten(given)


def overlay(*sources: FlatSettings) -> FlatSettings:
    """Merge `sources`, of which later ones win. One that names text columns cancels an earlier tokens column."""
    merged: FlatSettings = {}
    for source in sources:
        if "text_column" in source and source.get("tokens_column") is None:
            merged.pop("tokens_column", None)
        merged |= source
    return merged


def split_spark_settings(given: FlatSettings) -> tuple[FlatSettings, dict[str, str]]:
    """Separate `master` and `spark.*`, which describe one run and are never stored, from our own settings.

    Returns:
        Our settings; and Spark's, with the names and string values that Spark expects.
    """
    ours: FlatSettings = {}
    spark: dict[str, str] = {}
    for key, value in given.items():
        name = "spark.master" if key == "master" else key
        if name.startswith("spark."):
            spark[name] = str(value).lower() if isinstance(value, bool) else str(value)
        else:
            ours[name] = value
    return ours, spark


def split_run_options(given: FlatSettings) -> tuple[FlatSettings, RunOptions]:
    """Separate the options of one run from the settings.

    Returns:
        The settings, still unchecked; and the validated options.

    Raises:
        SettingsError: An option has a value that is not allowed.
    """
    options = {name: value for name, value in given.items() if name in RunOptions.model_fields}
    settings = {name: value for name, value in given.items() if name not in options}
    return settings, _validate_as(RunOptions, options)


def validate(given: FlatSettings) -> Settings:
    """Make `Settings` of the `given` values and the defaults. Options of the run are checked, and left out.

    A path in `stop_words` is replaced with the words in that file.

    Raises:
        SettingsError: A name is unknown, a value is not allowed, or the file of stop words cannot be read.
    """
    settings, _ = split_run_options(given)
    return _validate_as(Settings, settings)


def _validate_as(kind: type[Section], given: FlatSettings) -> Section:
    """Nest the dotted names again, and make a `kind` of them."""
    known = descriptions(kind)
    nested: dict[str, Any] = {}
    for name, value in given.items():
        if name not in known:
            raise SettingsError.for_unknown("setting", name, [*known, *RunOptions.model_fields, "master"])
        if name == "stop_words" and isinstance(value, str | os.PathLike):
            value = read_words(Path(value)) if value else []
        section, _, key = name.rpartition(".")
        table = nested.setdefault(section, {}) if section else nested
        table[key] = value
    try:
        return kind(**nested)
    except ValidationError as error:
        raise _explain_invalid(error, given, known) from None


def _explain_invalid(error: ValidationError, given: FlatSettings, known: Mapping[str, str]) -> SettingsError:
    """Restate pydantic's first complaint with the setting's name, the value received and its `known` description."""
    complaint = error.errors()[0]
    # Pydantic's path may go on past the setting, to an item of a list or a member of a union.
    path = ".".join(map(str, complaint["loc"])) + "."
    name = next(name for name in given if path.startswith(f"{name}."))
    literal_choices = re.findall(r"'([^']+)'", complaint.get("ctx", {}).get("expected", ""))
    hint = suggestion(str(given[name])[:50], literal_choices)
    return SettingsError(f"{name} cannot be {repr(given[name])[:200]}. It is {known[name]}.{hint}")


def candidates(name: str, values: Any) -> list[Any]:
    """Validate several values of one setting, which are to be compared.

    Args:
        name: A setting outside any section, such as "topics".
        values: A list, one number, or text with commas.

    Returns:
        The distinct values, in the order given.

    Raises:
        SettingsError: There is no value, or one is "auto" or is not allowed.
    """
    listed: list[Any]
    if isinstance(values, str):
        listed = values.split(",")
    elif isinstance(values, int):
        listed = [values]
    else:
        listed = list(values)
    stripped = (value.strip() if isinstance(value, str) else value for value in listed)
    valid = [getattr(validate({name: value}), name) for value in stripped]
    if not valid or "auto" in valid:
        raise SettingsError(f"{name} cannot be {values!r}. It is a list of the values to compare.")
    return list(dict.fromkeys(valid))


def unused_settings(settings: Settings, given: FlatSettings) -> list[str]:
    """Name the `given` settings that differ from their defaults, but have no effect beside the other `settings`."""
    has_effect = {
        "clustering.treatment": settings.clustering.method == "zones",
        "clustering.mutual_action": settings.clustering.method == "zones",
        "strays.threshold": settings.strays.method == "standard",
        "language": not settings.tokens_column,
        "stop_words": not settings.tokens_column,
    }
    chosen = flatten(settings.model_dump())
    defaults = flatten(Settings().model_dump())
    return [name for name in given if not has_effect.get(name, True) and chosen[name] != defaults[name]]
