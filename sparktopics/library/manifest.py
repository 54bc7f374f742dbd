"""A version's manifest.json, as a typed record. Its fields are the file's keys."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sparktopics.errors import DamagedVersion, LibraryError
from sparktopics.library import layout
from sparktopics.library.encoding import json_bytes, parse_record
from sparktopics.library.upgrade import FORMAT_VERSION, upgrade_manifest
from sparktopics.progress import Round
from sparktopics.storage.location import Location
from sparktopics.version import VERSION

#: What a run of `index` does, from the least work to the most: place the changed documents; fit the stages again to
#: the same topics; train from the present model; train from nothing.
Work = Literal["update", "restage", "refit", "build"]


@dataclass(frozen=True, kw_only=True)
class Counts:
    """How many there are of each thing in a version."""

    documents: int = 0
    ok: int = 0  # this and the next two are the documents by `status`
    empty: int = 0
    unknown_terms: int = 0
    strays: int = 0
    terms: int
    tokens: int  # the known tokens that were trained on
    nonzeros: int  # and the non-zeros of their matrix


@dataclass(frozen=True, kw_only=True)
class Resolved:
    """The value of each setting that may be `auto`."""

    topics: int
    clusters: int
    levels: list[int]
    partitions: int
    min_df: int
    max_df: float
    language: str | None = None  # None, and not stored, with a tokens column


@dataclass(frozen=True)
class IdCounters:
    """The next unused ids. They never go back, so no id is given twice."""

    node: int  # topics share this counter
    cluster: int


@dataclass(frozen=True, kw_only=True)
class DriftSums:
    """How far the corpus has moved since the last training; see `incremental.drift`."""

    trained_on: int  # documents
    fit: float  # `DocumentCompletion.gain` on them
    unknown_share: float  # of their tokens
    touched: int = 0  # documents added, changed or deleted since
    arrivals: float = 0  # those added or changed
    tokens: float = 0  # their tokens
    unknown: float = 0  # those of them that are not in the vocabulary
    gain: float = 0  # `DocumentCompletion.gain` on them, times their tokens


@dataclass(frozen=True)
class LastTraining:
    """The last run that trained the topics."""

    version: str = ""
    history: list[Round] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """All that is recorded of a version.

    Fitting gives the fields that have no default. Each later step of a run fills in its own group with `replace`.
    """

    # Where it stands in the library: `Draft.stamp`.
    format_version: int = FORMAT_VERSION  # as it was written; the record itself is always in the present format
    sparktopics_version: str = VERSION
    version: str = ""
    parent: str | None = None
    created: str = ""

    # The model. An ordinary night carries these over.
    resolved: Resolved
    counts: Counts
    id_counters: IdCounters
    zoning: str  # the shape of the prior's curve
    reference_documents: int  # the size of the reference set when it was chosen
    converged: bool  # whether the last training settled
    model_checksums: dict[str, str]  # SHA-256, by path in `model/`
    drift: DriftSums

    # The tables: `WrittenTables.describe`.
    contents: list[str] = field(default_factory=list)  # the names in the version's folder, besides the manifest
    changes: dict[str, int] = field(default_factory=dict)  # the feed's rows, by reason
    feed_is_complete: bool = True  # if not, the feed's readers need a full reload
    document_bytes: int | None = None

    # The run.
    work: Work | Literal["rollback"] = "build"
    reasons: list[str] = field(default_factory=list)
    restored: str | None = None  # the version whose content a rollback brought back
    history: list[Round] = field(default_factory=list)  # this run's rounds of training
    resumed_after: int | None = None  # the round of the checkpoint that it went on from
    trained: LastTraining = LastTraining()
    settings: dict[str, Any] = field(default_factory=dict)  # as `Settings` dumps them
    input_files: list[dict[str, Any]] = field(default_factory=list)  # `path` and `bytes`
    input_marked_done: bool = False  # by a _SUCCESS file
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # by step

    @property
    def tables(self) -> list[str]:
        """The names of the version's tables."""
        return [name for name in self.contents if name not in (layout.MODEL, layout.NEW_STRAYS, layout.REPORT)]

    @property
    def folders(self) -> list[str]:
        """The names of all its folders."""
        return [name for name in self.contents if name != layout.REPORT]

    def as_json(self) -> dict[str, Any]:
        """Return the record as it is stored."""
        stored = asdict(self)
        if self.resolved.language is None:
            del stored["resolved"]["language"]
        return stored


def read_manifest(version: Location) -> tuple[Manifest, dict[str, Any]]:
    """Return the manifest in the folder `version`: as a record in the present format, and as it is stored.

    Raises:
        DamagedVersion: It is missing, or is not a manifest.
        LibraryError: It is of a newer format than this release reads.
    """
    file = version / layout.MANIFEST
    try:
        stored = json.loads(file.read())
        if (found := int(stored["format_version"])) > FORMAT_VERSION:
            raise LibraryError(
                f"{version} has format {found}, but this release reads up to {FORMAT_VERSION}. Upgrade sparktopics."
            )
        return parse_record(Manifest, upgrade_manifest(stored)), stored
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedVersion(f"{file} is missing or damaged: {error}.") from None


def write_manifest(version: Location, manifest: Manifest) -> None:
    """Write `manifest` into the folder `version`."""
    (version / layout.MANIFEST).write(json_bytes(manifest.as_json()))
