"""Settings from files, `--set` and keywords: reading them, laying one over another, and checking the result."""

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


def flatten(table: Mapping[str, Any], prefix: str = "") -> FlatSettings:
    layer: FlatSettings = {}
    for key, value in table.items():
        name = prefix + key
        if isinstance(value, Mapping):
            layer |= flatten(value, f"{name}.")
        else:
            layer[name if name.startswith("spark.") else name.replace("-", "_")] = value
    return layer


def read_config(path: Path) -> FlatSettings:
    """A file that it names is looked for beside it."""
    try:
        layer = flatten(tomllib.loads(_read_text(path, "config file")))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"The config file {path} is not valid TOML: {error}.") from None
    if isinstance(name := layer.get("stop_words"), str) and name:
        layer["stop_words"] = path.parent / os.path.expanduser(name)
    return layer


def read_words(path: Path) -> list[str]:
    """Lines, spaces, commas or semicolons part them, and # starts a comment."""
    return re.findall(r'[^\s,;"，、]+', re.sub(r"(?<!\S)#[^\r\n]*", "", _read_text(path, "word list")))


def _read_text(path: Path, kind: str) -> str:
    try:
        data = path.expanduser().read_bytes()
        return data.decode(json.detect_encoding(data))  # Windows editors write UTF-8 or UTF-16, with a byte order mark
    except OSError as error:
        raise SettingsError(f"The {kind} {path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"The {kind} {path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_assignments(assignments: Iterable[str]) -> FlatSettings:
    """`key=value` pairs. A value in quotes or brackets is TOML; any other is taken as typed."""
    layer: FlatSettings = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise SettingsError(f"--set needs key=value, but {re.split(r'[: ]', key)[0]!r} has no =.")
        try:
            layer[key] = tomllib.loads(f"value = {value}")["value"] if value.startswith(("[", '"', "'")) else value
        except tomllib.TOMLDecodeError:
            raise SettingsError(f"The value in --set {key} is not valid TOML.") from None
    return flatten(layer)


def overlay(*layers: FlatSettings) -> FlatSettings:
    """Later layers win. Naming text columns sets aside an earlier layer's tokens column."""
    merged: FlatSettings = {}
    for layer in layers:
        if "text_column" in layer and layer.get("tokens_column") is None:
            merged.pop("tokens_column", None)
        merged |= layer
    return merged


def split_spark_settings(layer: FlatSettings) -> tuple[FlatSettings, dict[str, str]]:
    """Ours, and Spark's: `master` and `spark.*` describe one run, and are never stored."""
    named = {"spark.master" if key == "master" else key: value for key, value in layer.items()}
    spark = {key: value for key, value in named.items() if key.startswith("spark.")}
    ours = {key: value for key, value in named.items() if key not in spark}
    return ours, {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in spark.items()}


def split_run_options(layer: FlatSettings) -> tuple[FlatSettings, RunOptions]:
    options = {name: value for name, value in layer.items() if name in RunOptions.model_fields}
    return {name: layer[name] for name in layer if name not in options}, _validated(options, RunOptions)


def validate(layer: FlatSettings) -> Settings:
    """Options of the run are checked, and left out."""
    return _validated(split_run_options(layer)[0], Settings)


def _validated(layer: FlatSettings, kind: type[Section]) -> Section:
    known = descriptions(kind)
    nested: dict[str, Any] = {}
    for name, value in layer.items():
        if name not in known:
            raise SettingsError.for_unknown("setting", name, [*known, *RunOptions.model_fields, "master"])
        if name == "stop_words" and isinstance(value, str | os.PathLike):
            value = read_words(Path(value)) if value else []
        section, _, key = name.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[key] = value
    try:
        return kind(**nested)
    except ValidationError as error:
        location = ".".join(map(str, (first := error.errors()[0])["loc"])) + "."
        choices = re.findall(r"'([^']+)'", first.get("ctx", {}).get("expected", ""))  # of a Literal
        name = next(name for name in layer if location.startswith(f"{name}."))
        hint = suggestion(str(layer[name])[:50], choices)
        raise SettingsError(f"{name} cannot be {repr(layer[name])[:200]}. It is {known[name]}.{hint}") from None


def candidates(name: str, values: Any) -> list[Any]:
    """Several values of one setting, from a list or from text with commas; each once."""
    listed = values.split(",") if isinstance(values, str) else [values] if isinstance(values, int) else list(values)
    found = [getattr(validate({name: v.strip() if isinstance(v, str) else v}), name) for v in listed]
    if not found or "auto" in found:
        raise SettingsError(f"{name} cannot be {values!r}. It is a list of the values to compare.")
    return list(dict.fromkeys(found))


def unused_settings(settings: Settings, given: FlatSettings) -> list[str]:
    """Those that were given another value than the default, although the other settings leave them unread."""
    is_read = {
        "clustering.treatment": settings.clustering.method == "zones",
        "clustering.mutual_action": settings.clustering.method == "zones",
        "strays.threshold": settings.strays.method == "standard",
        "language": not settings.tokens_column,
        "stop_words": not settings.tokens_column,
    }
    chosen, defaults = (flatten(each.model_dump()) for each in (settings, Settings()))
    return [name for name in given if not is_read.get(name, True) and chosen[name] != defaults[name]]
