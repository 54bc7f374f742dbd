"""Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark."""

from sparktopics.api import index, open_library, score
from sparktopics.errors import InputError, LibraryError, SettingsError, SparkTopicsError
from sparktopics.library.reading import Library

__all__ = [
    "InputError",
    "Library",
    "LibraryError",
    "SettingsError",
    "SparkTopicsError",
    "index",
    "open_library",
    "score",
]
