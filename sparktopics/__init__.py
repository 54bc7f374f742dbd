"""Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark.

`index` builds a *library*, a folder of versioned tables, or brings it up to date. `open_library` reads one, and `score`
places other documents by its model. All the functions are defined in `sparktopics.api`.

`sparktopics.stages` runs a single stage on a DataFrame, and `sparktopics.ml` has the classes for Spark ML pipelines.
"""

from importlib import import_module
from types import ModuleType

from sparktopics.api import changes, demo_corpus, evaluate, index, label, open_library, prune, rollback, score, tune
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
    "demo_corpus",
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
    """Import `ml` or `stages` when it is first used, so that importing the package does not load Spark."""
    if name not in ("ml", "stages"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
