"""Older formats, brought up to the present one as they are read. No other module knows what they lack.

| format | what it added |
|---|---|
| 2 | `changes` and `topic_history`; lasting ids, drift, phrases, the reference set, and stray scales by language |
| 3 | the report, `trained`, and text rules by language |
| 4 | the commit log, `new_strays/`, witnesses, origins, and near copies in the reference set |

A rollback copies an old `model/` into a new version, so a model's format is told from its own files, and not from
`format_version`. tests/fixtures has a stored library of each format.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.library import layout
from sparktopics.text.languages import LANGUAGES

#: The format that this release writes.
FORMAT_VERSION = 4

#: What a version holds from each format on, where its manifest does not list its `contents`.
_CONTENTS_FROM_FORMAT = {
    1: ("documents", "topics", "clusters", "hierarchy", layout.MODEL),
    2: ("changes", "topic_history"),
    3: (layout.REPORT,),
    4: (layout.NEW_STRAYS,),
}
_FIRST_STAGES = ("strays", "clusters", "hierarchy", "zones")
_FIRST_LANGUAGES = ("en", "ru", "zh")


def upgrade_manifest(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return a parsed manifest.json with the keys that its format lacked. `Manifest`'s defaults serve for the rest."""
    number = stored["format_version"]
    missing = {
        "contents": [name for first, names in _CONTENTS_FROM_FORMAT.items() if first <= number for name in names],
        # With no fit to compare with, only the share of changed documents can call for a refit.
        "drift": {"trained_on": stored["counts"]["documents"], "fit": 0, "unknown_share": 1},
        "trained": {"version": stored["version"], "history": stored.get("history", [])},
        "reference_documents": 0,
    }
    return missing | dict(stored)


def predates_log(format_version: int) -> bool:
    """Whether a version of this format was published without a record in the commit log."""
    return format_version < 4


def is_model_outdated(model_files: Collection[str]) -> bool:
    """Whether a model with these files has no witnesses or origins, so that its stages must be fitted again.

    Until then, a term's document count stands in for its witnesses, and an id's present meaning for its first.
    """
    return f"witnesses/{layout.part_name()}" not in model_files


def upgrade_model_record(stored: Mapping[str, Any], clusters: int) -> dict[str, Any]:
    """Return a parsed model.json in the present format, for a model with so many `clusters`."""
    missing: dict[str, Any] = {
        "stages": _FIRST_STAGES,
        "names": [],
        "phrases": [],
        "languages": list(range(len(LANGUAGES))),  # it did not record its own, so none counts as foreign
        "node_ids": list(range(max(map(max, stored["paths"])) + 1)),
        "cluster_ids": list(range(clusters)),
    }
    record = missing | dict(stored)
    return record | {"strays": _upgrade_strays(record["strays"]), "analyser": _upgrade_analyser(record["analyser"])}


def _upgrade_strays(stored: Any) -> Any:
    """Format 1 has one scale for all languages, with one spread."""
    if stored == "zones" or "scales" in stored:
        return stored
    scale = {
        "language": None,
        "log_lengths": stored["log_lengths"],
        "centres": stored["centres"],
        "spreads": [stored["spread"]] * len(stored["centres"]),
    }
    return {"scales": [scale], "threshold": stored["threshold"]}


def _upgrade_analyser(stored: dict[str, Any] | None) -> dict[str, Any] | None:
    """Formats 1 and 2 have one list of stop words for their three languages."""
    if stored is None or "language" not in stored:
        return stored
    codes = [code for code in _FIRST_LANGUAGES if stored["language"] in ("auto", code)]
    languages = [{"code": code, "stop_words": stored["stop_words"], "has_pack": False} for code in codes]
    return {"languages": languages, "added_stop_words": [], "notices": []} | stored


def upgrade_reference(columns: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Return the columns of `reference/`. Before format 4, a document there was known only by its exact terms."""
    from sparktopics.stages.shared.reference import UNMATCHABLE  # these bring numba, which a manifest does without
    from sparktopics.topics.witnesses import NO_WITNESS

    size = len(columns["key"])
    return {"own": np.full(size, UNMATCHABLE), "text": np.full(size, NO_WITNESS)} | dict(columns)
