"""Every setting, with its default and its limits, as pydantic models.

A *section* is a group of settings whose dotted names share a prefix, as in `training.max_rounds`. A field's description
is shown in `--help` and in the manual, and error messages quote it, so it ends with what is allowed.
"""

from itertools import pairwise
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sparktopics.config.languages import PROFILES
from sparktopics.config.limits import MAX_STOP_WORDS, MAX_TERMS, MAX_TOPICS, MAX_WITNESSES
from sparktopics.errors import SettingsError

Auto = Literal["auto"]


def _not_boolean(value: Any) -> Any:
    """Refuse true and false, which pydantic would take for 1 and 0."""
    if isinstance(value, bool):
        raise ValueError("a number is needed")
    return value


def _as_names(value: Any) -> Any:
    """Take one name for a list of one."""
    return [value] if isinstance(value, str) else value


def _blank_as_none(value: Any) -> Any:
    return None if value == "" else value


def _as_counts(value: Any) -> Any:
    """Take "none", "4,16" or one number for a list of counts."""
    if isinstance(value, str) and value != "auto":
        return [] if value == "none" else value.split(",")
    return [value] if isinstance(value, int) else value


def _as_language_codes(value: Any) -> Any:
    """Normalise a list of languages, or text with commas, to "auto", "none" or distinct codes such as "de,en"."""
    listed = value if isinstance(value, list | tuple) else str(value).split(",")
    codes = [str(code).strip().lower() for code in listed]
    is_keyword = codes in (["auto"], ["none"])
    are_known = bool(codes) and set(codes) <= set(PROFILES)
    if not (is_keyword or are_known):
        raise ValueError("no such language")
    return ",".join(dict.fromkeys(codes))


def _sorted_set(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(words)))


Integer = Annotated[int, BeforeValidator(_not_boolean)]
Count = Annotated[Integer, Field(ge=1)]
Number = Annotated[float, BeforeValidator(_not_boolean), Field(allow_inf_nan=False)]


class _Section(BaseModel):
    """An immutable group of settings, which refuses unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class VocabularySettings(_Section):
    """The `vocabulary.*` settings: how many terms the model may know."""

    max_terms: Annotated[Count, Field(le=MAX_TERMS)] = Field(
        200_000, description=f"the most terms to keep, by document count: a whole number from 1 to {MAX_TERMS}"
    )


class TrainingSettings(_Section):
    """The `training.*` settings: how long the topic model trains."""

    effort: Literal["standard", "thorough"] = Field(
        "standard", description="thorough trains about three times as long, for a better fit: standard or thorough"
    )
    max_rounds: Count = Field(200, description="the cap on EM rounds: a whole number from 1")
    tolerance: Annotated[Number, Field(ge=0, lt=1)] = Field(
        0.002, description="the share by which a round must lower held-out perplexity: from 0 to below 1"
    )


class StraySettings(_Section):
    """The `strays.*` settings: how outliers are found."""

    method: Literal["standard", "zones"] = Field("standard", description="how strays are found: standard or zones")
    threshold: Annotated[Number, Field(gt=0)] = Field(
        2.25, description="the stray_score above which a document is a stray: a number above 0"
    )


class ClusteringSettings(_Section):
    """The `clustering.*` settings: how documents are grouped."""

    method: Literal["standard", "zones"] = Field("standard", description="how clusters are found: standard or zones")
    treatment: Literal["none", "row-range", "binary", "cap"] = Field(
        "cap", description="what the zones method does to gamma: none, row-range, binary or cap"
    )
    mutual_action: bool = Field(
        False, description="whether the zones method lets clusters and topics correct each other: true or false"
    )


class HierarchySettings(_Section):
    """The `hierarchy.*` settings: how topics are arranged in a tree."""

    method: Literal["standard", "bag-of-topics"] = Field(
        "standard", description="how the tree is found: standard or bag-of-topics"
    )


class DriftSettings(_Section):
    """The `drift.*` settings: when an update trains the model again."""

    changed_share: Annotated[Number, Field(gt=0)] = Field(
        0.05, description="the share of documents whose changing calls for a refit: a number above 0"
    )


class GateSettings(_Section):
    """The `gate.*` settings: how many documents a run may lose before the quality gate holds it back."""

    share: Annotated[Number, Field(ge=0, le=1)] = Field(
        0.01, description="the share of documents that a run may delete or empty: from 0 to 1"
    )
    documents: Annotated[Integer, Field(ge=0)] = Field(
        20, description="how many it may delete or empty, whatever their share: a whole number from 0"
    )


class ReportSettings(_Section):
    """The `report.*` settings: how much of the texts the report may reveal."""

    excerpt: Annotated[Integer, Field(ge=0, le=1000)] = Field(
        0, description="how many characters of each text the library keeps and the report shows: from 0 to 1000"
    )
    min_df: Annotated[Count, Field(le=MAX_WITNESSES)] = Field(
        3,
        description=f"the fewest distinct texts that a term in the report is in: from 1 to {MAX_WITNESSES}",
    )


class RunOptions(_Section):
    """Options for one run of `index`. Unlike settings, they are never stored."""

    refit: Literal["auto", "never", "always"] = Field(
        "auto", description="whether an update trains again: auto (when the corpus has drifted), never or always"
    )
    force: bool = Field(False, description="whether to publish although the quality gate objects: true or false")


class Settings(_Section):
    """All the settings that shape a library. They are stored with each version, and later runs start from them."""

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
    title_column: Annotated[str | None, BeforeValidator(_blank_as_none)] = Field(
        None,
        description="a column of titles, to be kept in the library and shown in the report: a name, or '' for none",
    )
    language: Annotated[str, BeforeValidator(_as_language_codes)] = Field(
        "auto",
        description="whose rules make words into terms: auto (found from the corpus), none, or one or more of "
        + ", ".join(sorted(PROFILES)),
    )
    stop_words: Annotated[tuple[str, ...], Field(max_length=MAX_STOP_WORDS), AfterValidator(_sorted_set)] = Field(
        (), description=f"more words to leave out, at most {MAX_STOP_WORDS}: a file of them, a list, or '' for none"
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
    seed: Integer = Field(0, ge=0, lt=2**63, description="the seed of every random choice: a whole number from 0")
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
    report: ReportSettings = ReportSettings()

    @model_validator(mode="after")
    def _check_levels_rise(self) -> Self:
        if self.levels != "auto":
            counts = self.levels if self.topics == "auto" else (*self.levels, self.topics)
            if any(coarser >= finer for coarser, finer in pairwise(counts)):
                levels = ",".join(map(str, self.levels))
                raise SettingsError(
                    f"levels is {levels}, but its counts must rise and stay below topics ({self.topics})."
                )
        return self


def descriptions(section: type[BaseModel] = Settings, prefix: str = "") -> dict[str, str]:
    """Return the description of every setting in `section` and its subsections, by dotted name after `prefix`."""
    found: dict[str, str] = {}
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            found |= descriptions(type(field.default), f"{prefix}{name}.")
        else:
            found[prefix + name] = field.description or ""
    return found


def format_default(name: str) -> str:
    """Return the default of the setting with this dotted name, as a user would type it; "" if it has none."""
    value: Any = attrgetter(name)(Settings())
    if value is None:
        return ""
    return ",".join(value) if isinstance(value, tuple) else str(value).lower()
