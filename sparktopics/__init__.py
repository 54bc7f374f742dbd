"""Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark."""

from sparktopics.api import evaluate, index, open_library, score, tune
from sparktopics.errors import InputError, LibraryError, SettingsError, SparkTopicsError
from sparktopics.library.reading import Library

__all__ = [
    "InputError",
    "Library",
    "LibraryError",
    "SettingsError",
    "SparkTopicsError",
    "evaluate",
    "index",
    "open_library",
    "score",
    "tune",
]
