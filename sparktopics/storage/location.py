"""A file or folder on any file system."""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple, Self

from sparktopics.errors import without_secrets

#: Files that show whether a folder can be written are named so, and do not count as content.
TRIAL = "sparktopics-trial-"


class Entry(NamedTuple):
    name: str
    is_folder: bool
    size: int


class Location(ABC):
    """Failures are OSErrors."""

    @property
    @abstractmethod
    def uri(self) -> str:
        """The name that Spark knows it by."""

    @property
    def pattern(self) -> str:
        """The same for Spark's readers, which take a path for a glob."""
        return re.sub(r"([\\*?\[\]{}])", r"\\\1", self.uri)

    @abstractmethod
    def __truediv__(self, name: str) -> Self: ...

    @abstractmethod
    def entry(self) -> Entry | None:
        """None if nothing is there."""

    @abstractmethod
    def children(self) -> list[Entry]:
        """By name."""

    @abstractmethod
    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        """From `offset` to the end, or `size` bytes at most."""

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Make the file, and its folders."""

    @abstractmethod
    def replace(self, data: bytes) -> None:
        """Write so that a reader sees the old content or the new, and nothing in between."""

    @abstractmethod
    def remove_folder(self) -> None: ...

    @abstractmethod
    def remove_file(self) -> None:
        """If it is there."""

    @abstractmethod
    def remove_if_empty(self) -> None: ...

    @abstractmethod
    def move_unless_taken(self, target: Self) -> bool:
        """Rename a folder that holds a file. Of several such moves to one target, one succeeds."""

    def __str__(self) -> str:
        uri = self.uri
        return uri.removeprefix("file://") if uri.startswith("file://") else without_secrets(uri)

    def __repr__(self) -> str:
        return f"<{self}>"

    def is_within(self, folder: "Location") -> bool:
        return f"{self.uri}/".startswith(f"{folder.uri}/")

    def is_vacant(self) -> bool:
        """Whether there is nothing here, or an empty folder."""
        entry = self.entry()
        return entry is None or (entry.is_folder and all(c.name.startswith(TRIAL) for c in self.children()))
