"""Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark."""

from importlib import import_module
from types import ModuleType

from sparktopics.api import changes, evaluate, index, label, open_library, prune, rollback, score, tune
from sparktopics.errors import HeldBack, InputError, LibraryError, SettingsError, SparkTopicsError
from sparktopics.library.reading import Library
from sparktopics.version import VERSION as __version__

__all__ = [
    "HeldBack",
    "InputError",
    "Library",
    "LibraryError",
    "SettingsError",
    "SparkTopicsError",
    "__version__",
    "changes",
    "evaluate",
    "index",
    "label",
    "open_library",
    "prune",
    "rollback",
    "score",
    "tune",
]


def __getattr__(name: str) -> ModuleType:
    """`ml` and `stages` bring Spark, so they are imported when they are first used."""
    if name not in ("ml", "stages"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
