"""The data of the report's Run view: what the run did, its settings, and how the training went."""

from dataclasses import asdict
from typing import Any

from sparktopics.config.sources import flatten
from sparktopics.library.layout import version_number
from sparktopics.library.manifest import Manifest
from sparktopics.report.page.limits import PAGE

_WITHOUT_LIST_PUNCTUATION = str.maketrans("", "", "[]'")


def run_data(manifest: Manifest) -> dict[str, Any]:
    """Describe the run that `manifest` records, as JSON. The history is of the last training, which may be earlier."""
    history = manifest.trained.history
    stride = 1 + len(history) // PAGE.max_rounds
    return {
        "work": manifest.work,
        "reasons": _shorten_messages(manifest.reasons),
        "warnings": _shorten_messages(manifest.warnings),
        "settings": _main_settings(manifest),
        "seconds": manifest.seconds,
        "converged": manifest.converged,
        "trainedIn": version_number(manifest.trained.version),
        "history": [asdict(record) for record in history[::stride]],
    }


def _shorten_messages(messages: list[str]) -> list[str]:
    return [message[: PAGE.max_message_characters] for message in messages[: PAGE.max_messages]]


def _main_settings(manifest: Manifest) -> dict[str, str]:
    """The settings that are in no section, as text: with the value chosen for each `auto`, and stop words counted."""
    settings = flatten(manifest.settings)
    for name, chosen in asdict(manifest.resolved).items():
        if settings.get(name) == "auto" and chosen is not None:
            settings[name] = f"{chosen} (auto)"
    settings["stop_words"] = len(settings.get("stop_words", ())) or None
    return {
        name: str(value).translate(_WITHOUT_LIST_PUNCTUATION) or "none"
        for name, value in settings.items()
        if value is not None and "." not in name
    }
