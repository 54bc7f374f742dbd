"""Every setting, its default and its limits, and how the sources of settings are layered."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sparktopics.errors import SettingsError

MAX_TOPICS = 5_000
MAX_TERMS = 2_000_000

Auto = Literal["auto"]
#: Settings by dotted name, as in {"training.max_rounds": 50}.
Layer = dict[str, Any]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a number is needed")
    return value


def _as_names(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _blank_as_none(value: Any) -> Any:
    return None if value == "" else value


def _as_counts(value: Any) -> Any:
    if isinstance(value, str) and value != "auto":
        return [] if value == "none" else value.split(",")
    return [value] if isinstance(value, int) else value


Count = Annotated[int, BeforeValidator(_not_boolean), Field(ge=1)]
Number = Annotated[float, BeforeValidator(_not_boolean), Field(allow_inf_nan=False)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


Section = TypeVar("Section", bound=_Section)


class VocabularySettings(_Section):
    max_terms: Annotated[Count, Field(le=MAX_TERMS)] = Field(
        200_000, description=f"the most terms to keep, by document count: a whole number from 1 to {MAX_TERMS}"
    )


class TrainingSettings(_Section):
    effort: Literal["standard", "thorough"] = Field(
        "standard", description="thorough trains about three times as long, for a better fit: standard or thorough"
    )
    max_rounds: Count = Field(200, description="the cap on EM rounds: a whole number from 1")
    tolerance: Annotated[Number, Field(ge=0, lt=1)] = Field(
        0.002, description="the share by which a round must lower held-out perplexity: from 0 to below 1"
    )


class StraySettings(_Section):
    method: Literal["standard", "zones"] = Field("standard", description="how strays are found: standard or zones")
    threshold: Annotated[Number, Field(gt=0)] = Field(
        2.25, description="the stray_score above which a document is a stray: a number above 0"
    )


class ClusteringSettings(_Section):
    method: Literal["standard", "zones"] = Field("standard", description="how clusters are found: standard or zones")
    treatment: Literal["none", "row-range", "binary", "cap"] = Field(
        "cap", description="what the zones method does to gamma: none, row-range, binary or cap"
    )
    mutual_action: bool = Field(
        False, description="whether the zones method lets clusters and topics correct each other: true or false"
    )


class HierarchySettings(_Section):
    method: Literal["standard", "bag-of-topics"] = Field(
        "standard", description="how the tree is found: standard or bag-of-topics"
    )


class DriftSettings(_Section):
    changed_share: Annotated[Number, Field(gt=0)] = Field(
        0.05, description="the share of documents whose changing calls for a refit: a number above 0"
    )


class GateSettings(_Section):
    share: Annotated[Number, Field(ge=0, le=1)] = Field(
        0.01, description="the share of documents that a run may delete or empty: from 0 to 1"
    )
    documents: Annotated[int, BeforeValidator(_not_boolean), Field(ge=0)] = Field(
        20, description="how many it may delete or empty, whatever their share: a whole number from 0"
    )


class RunOptions(_Section):
    """What holds for one run of `index`, and is never stored."""

    refit: Literal["auto", "never", "always"] = Field(
        "auto", description="whether an update trains again: auto (when the corpus has drifted), never or always"
    )
    force: bool = Field(False, description="whether to publish although the quality gate objects: true or false")


class Settings(_Section):
    """What shapes a library. A description ends with what is allowed, as error messages quote it."""

    id_column: str = Field("doc_id", min_length=1, description="the column of unique ids: a name")
    text_column: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = Field(
        ("text",), min_length=1, description="the columns of text, joined in order: a name or a list of names"
    )
    tokens_column: str | None = Field(
        None, min_length=1, description="an array<string> column to take as it is, in place of text: a name"
    )
    label_column: Annotated[str | None, BeforeValidator(_blank_as_none)] = Field(
        None, description="a column of expert labels, each of which seeds and names a topic: a name, or '' for none"
    )
    language: Literal["auto", "en", "ru", "zh", "none"] = Field(
        "auto", description="whose rules make words into terms: auto (each script's own), en, ru, zh or none"
    )
    min_df: Count | Auto = Field(
        "auto", description="the fewest documents that a term must be in: a whole number from 1, or auto"
    )
    max_df: Annotated[Number, Field(gt=0, le=1)] | Auto = Field(
        "auto", description="the largest share of documents that a term may be in: above 0 and up to 1, or auto"
    )
    model: Literal["lda", "lda-vb", "lda-gibbs", "plsa"] = Field(
        "lda", description="the topic model: lda, lda-vb, lda-gibbs or plsa"
    )
    topics: Annotated[Count, Field(le=MAX_TOPICS)] | Auto = Field(
        "auto", description=f"the number of topics: a whole number from 1 to {MAX_TOPICS}, or auto"
    )
    clusters: Annotated[Count, Field(le=MAX_TOPICS)] | Auto = Field(
        "auto", description=f"the number of clusters: a whole number from 1 to {MAX_TOPICS}, or auto"
    )
    levels: Annotated[tuple[Count, ...] | Auto, BeforeValidator(_as_counts)] = Field(
        "auto", description="node counts above the topics, coarsest first: such as 6 or 4,16, or none, or auto"
    )
    seed: Annotated[int, BeforeValidator(_not_boolean)] = Field(
        0, ge=0, lt=2**63, description="the seed of every random choice: a whole number from 0"
    )
    partitions: Annotated[Count, Field(le=100_000)] | Auto = Field(
        "auto", description="the number of Spark partitions: a whole number from 1 to 100000, or auto"
    )
    vocabulary: VocabularySettings = VocabularySettings()
    training: TrainingSettings = TrainingSettings()
    strays: StraySettings = StraySettings()
    clustering: ClusteringSettings = ClusteringSettings()
    hierarchy: HierarchySettings = HierarchySettings()
    drift: DriftSettings = DriftSettings()
    gate: GateSettings = GateSettings()

    @model_validator(mode="after")
    def _levels_fit(self) -> Self:
        if self.levels != "auto":
            counts = self.levels if self.topics == "auto" else (*self.levels, self.topics)
            if any(coarser >= finer for coarser, finer in pairwise(counts)):
                levels = ",".join(map(str, self.levels))
                raise SettingsError(
                    f"levels is {levels}, but its counts must rise and stay below topics ({self.topics})."
                )
        return self


def idle_settings(settings: Settings, given: Layer) -> list[str]:
    """Those that were given another value than the default, although the chosen methods do not read them."""
    is_read = {
        "clustering.treatment": settings.clustering.method == "zones",
        "clustering.mutual_action": settings.clustering.method == "zones",
        "strays.threshold": settings.strays.method == "standard",
    }
    chosen, defaults = (flatten(each.model_dump()) for each in (settings, Settings()))
    return [name for name in given if not is_read.get(name, True) and chosen[name] != defaults[name]]


def descriptions(section: type[BaseModel] = Settings, prefix: str = "") -> dict[str, str]:
    """Each setting's description, by dotted name."""
    found: dict[str, str] = {}
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            found |= descriptions(type(field.default), f"{prefix}{name}.")
        else:
            found[prefix + name] = field.description or ""
    return found


def flatten(table: Mapping[str, Any], prefix: str = "") -> Layer:
    layer: Layer = {}
    for key, value in table.items():
        name = prefix + key
        if isinstance(value, Mapping):
            layer |= flatten(value, f"{name}.")
        else:
            layer[name if name.startswith("spark.") else name.replace("-", "_")] = value
    return layer


def read_config(path: Path) -> Layer:
    try:
        return flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"The config file {path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"The config file {path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"The config file {path} is not valid TOML: {error}.") from None


def parse_assignments(assignments: Iterable[str]) -> Layer:
    """`key=value` pairs. A value in quotes or brackets is TOML; any other is taken as typed."""
    layer: Layer = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise SettingsError(f"--set needs key=value, but got {assignment!r}.")
        try:
            layer[key] = tomllib.loads(f"value = {value}")["value"] if value.startswith(("[", '"', "'")) else value
        except tomllib.TOMLDecodeError:
            raise SettingsError(f"The value in --set {assignment} is not valid TOML.") from None
    return flatten(layer)


def overlay(*layers: Layer) -> Layer:
    """Later layers win. Naming text columns sets aside an earlier layer's tokens column."""
    merged: Layer = {}
    for layer in layers:
        if "text_column" in layer and layer.get("tokens_column") is None:
            merged.pop("tokens_column", None)
        merged |= layer
    return merged


def split_spark_settings(layer: Layer) -> tuple[Layer, dict[str, str]]:
    """Ours, and Spark's: `master` and `spark.*` describe one run, and are never stored."""
    named = {"spark.master" if key == "master" else key: value for key, value in layer.items()}
    spark = {key: value for key, value in named.items() if key.startswith("spark.")}
    ours = {key: value for key, value in named.items() if key not in spark}
    return ours, {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in spark.items()}


def split_run_options(layer: Layer) -> tuple[Layer, RunOptions]:
    options = {name: value for name, value in layer.items() if name in RunOptions.model_fields}
    return {name: layer[name] for name in layer if name not in options}, _validated(options, RunOptions)


def validate(layer: Layer) -> Settings:
    """Options of the run are checked, and left out."""
    return _validated(split_run_options(layer)[0], Settings)


def _validated(layer: Layer, kind: type[Section]) -> Section:
    known = descriptions(kind)
    nested: dict[str, Any] = {}
    for name, value in layer.items():
        if name not in known:
            close = difflib.get_close_matches(name, [*known, *RunOptions.model_fields, "master"], n=1, cutoff=0.5)
            hint = f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(known)}."
            raise SettingsError(f"There is no setting {name!r}. {hint}")
        section, _, key = name.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[key] = value
    try:
        return kind(**nested)
    except ValidationError as error:
        location = ".".join(map(str, error.errors()[0]["loc"])) + "."
        name = next(name for name in layer if location.startswith(f"{name}."))
        raise SettingsError(f"{name} cannot be {layer[name]!r}. It is {known[name]}.") from None


def candidates(name: str, values: Any) -> list[Any]:
    """Several values of one setting, from a list or from text with commas; each once."""
    listed = values.split(",") if isinstance(values, str) else [values] if isinstance(values, int) else list(values)
    found = [getattr(validate({name: v.strip() if isinstance(v, str) else v}), name) for v in listed]
    if not found or "auto" in found:
        raise SettingsError(f"{name} cannot be {values!r}. It is a list of the values to compare.")
    return list(dict.fromkeys(found))
