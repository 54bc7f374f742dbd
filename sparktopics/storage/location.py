"""The interface to a file or folder on any file system, and the rules for names that hold on all of them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

from sparktopics.errors import without_secrets

#: Begins the name of a file that is written only to find out whether its folder can be written.
TRIAL_PREFIX = "sparktopics-trial-"
#: Begins the name of a file that waits to be given its real name.
STAGED_PREFIX = ".sparktopics-"

_URI_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):/")


def uri_scheme(name: str) -> str | None:
    """Return a URI's scheme in lower case, or None if `name` is a plain path, even one with a colon.

    One slash after the scheme is enough, as in `hdfs:/data`.
    """
    match = _URI_SCHEME.match(name)
    return match[1].lower() if match else None


def is_hidden(name: str) -> bool:
    """Whether Hadoop's readers skip a file or folder of this name."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


class Entry(NamedTuple):
    """What a listing says of one file or folder.

    Attributes:
        name: The last part of its path.
        is_folder: False for a file, and for a dangling link.
        size: A file's length in bytes.
        is_dangling: Whether it is a link to something that does not exist.
    """

    name: str
    is_folder: bool
    size: int
    is_dangling: bool = False


class NoExclusiveRename(OSError):
    """The file system cannot rename a file on the condition that the new name is free."""


class Location(ABC):
    """A path on some file system, with the calls that work on it. Nothing need exist there.

    `location / name` is a child, and `str(location)` is the name to show to users, without any credentials. Every
    call reports failure as an OSError, which is a FileNotFoundError if what it needs does not exist.
    """

    @property
    @abstractmethod
    def uri(self) -> str:
        """The name that Spark knows it by. It may hold credentials."""

    @property
    @abstractmethod
    def parent(self) -> Self:
        """The folder that holds it. The root is its own parent."""

    @property
    @abstractmethod
    def can_rename(self) -> bool:
        """Whether files are published by renaming. Not on an object store, where any write is atomic."""

    @abstractmethod
    def __truediv__(self, name: str) -> Self: ...

    @abstractmethod
    def entry(self) -> Entry | None:
        """Describe what is here, or return None if nothing is."""

    @abstractmethod
    def children(self) -> list[Entry]:
        """List this folder, sorted by name."""

    @abstractmethod
    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        """Read this file from byte `offset` to the end, or at most `size` bytes of it."""

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Create or overwrite this file, and create any folders above it."""

    @abstractmethod
    def rename(self, target: Self) -> None:
        """Move this file over `target`, which some stores delete first."""

    @abstractmethod
    def rename_if_absent(self, target: Self) -> None:
        """Give this file the name `target` in one step. The old name may stay too.

        Raises:
            NoExclusiveRename: The file system has no such call.
            OSError: `target` exists.
        """

    @abstractmethod
    def remove_folder(self) -> None:
        """Remove this folder with all that it holds, if it exists."""

    @abstractmethod
    def remove_file(self) -> None:
        """Remove this file, if it exists."""

    def remove_if_empty(self) -> None:  # noqa: B027
        """Remove this folder if it is empty. Does nothing where that could take another writer's new files too."""

    def sync(self) -> None:  # noqa: B027
        """Make a file's content, or a folder's names, outlast a power cut. Remote stores do so on their own."""

    def resolved(self) -> Self:
        """Return the location that this one leads to, once all links are followed."""
        return self

    def __str__(self) -> str:
        uri = self.uri
        return uri.removeprefix("file://") if uri.startswith("file://") else without_secrets(uri)

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def name(self) -> str:
        """The last part of the path."""
        return self.uri.rpartition("/")[2]

    def ancestors(self) -> Iterator[Self]:
        """Yield the folders above this location, the nearest first."""
        parent = self.parent
        if parent.uri != self.uri:
            yield parent
            yield from parent.ancestors()

    def listing(self) -> list[Entry]:
        """List this folder as `children` does, but return nothing if it does not exist."""
        try:
            return self.children()
        except FileNotFoundError:
            return []

    def is_within(self, folder: "Location") -> bool:
        """Whether this is `folder` or lies below it. Links are not followed."""
        return f"{self.uri}/".startswith(f"{folder.uri}/")

    def is_vacant(self) -> bool:
        """Whether there is nothing here, or a folder that holds only our own trial and staged files."""
        entry = self.entry()
        if entry is None:
            return True
        return entry.is_folder and all(
            child.name.startswith((TRIAL_PREFIX, STAGED_PREFIX)) for child in self.children()
        )
