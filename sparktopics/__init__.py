"""Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark."""

from sparktopics.api import changes, evaluate, index, label, open_library, prune, rollback, score, tune
from sparktopics.errors import HeldBack, InputError, LibraryError, SettingsError, SparkTopicsError
from sparktopics.library.reading import Library

__all__ = [
    "HeldBack",
    "InputError",
    "Library",
    "LibraryError",
    "SettingsError",
    "SparkTopicsError",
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
