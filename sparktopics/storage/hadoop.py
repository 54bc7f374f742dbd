"""Locations that Spark's Hadoop client reaches, with Spark's own settings and credentials."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from typing_extensions import override

from sparktopics.errors import InputError, without_secrets
from sparktopics.storage.local import LocalLocation
from sparktopics.storage.location import Entry, Location, is_hidden, uri_scheme

#: On these, writing an object is atomic and renaming one is not.
_OBJECT_STORES = frozenset(["s3", "s3a", "s3n", "gs", "oss", "cos", "cosn", "obs", "wasb", "wasbs"])
_WILDCARD = re.compile(r"[*?\[{]")


def locate(spark: SparkSession, name: str) -> Location:
    """Return the location of a path or URI. A name without a scheme is on Spark's default file system.

    Raises:
        InputError: The name is empty, or Spark has no client for its file system.
    """
    if not name:
        raise InputError("A path is empty.")
    hadoop: Any = spark._jvm.org.apache.hadoop  # type: ignore[union-attr]
    conf = spark._jsparkSession.sessionState().newHadoopConf()
    scheme = uri_scheme(name)
    if (scheme or uri_scheme(conf.get("fs.defaultFS"))) == "file":
        return LocalLocation.of(name)  # Hadoop's would leave checksum files, which go stale when others write
    try:
        with _as_os_errors():
            # In one string, Hadoop would take whatever stands before a colon for a scheme.
            path = hadoop.fs.Path(name) if scheme else hadoop.fs.Path(None, None, name)
            system = path.getFileSystem(conf)
            return HadoopLocation(spark, system, system.makeQualified(path))
    except OSError as error:
        raise InputError(f"Spark cannot reach {name}: {error}") from None


class GlobMatches(NamedTuple):
    """What a name that may be a glob stands for.

    Attributes:
        base: The part of the name before any wildcard.
        locations: The matches. If there are none, the name as it stands, which may not exist.
    """

    base: Location
    locations: list[Location]


def expand_glob(spark: SparkSession, name: str) -> GlobMatches:
    """Find what has exactly this name or, failing that, what matches it as a glob.

    No shell expands a glob in a URI. The syntax is Hadoop's, but the search is ours, as Hadoop's fails at a colon.

    Raises:
        InputError: As for `locate`.
        OSError: The glob is malformed, or a folder cannot be listed.
    """
    location = locate(spark, name)
    if not _WILDCARD.search(name) or location.entry() is not None:
        return GlobMatches(location, [location])
    fs: Any = spark._jvm.org.apache.hadoop.fs  # type: ignore[union-attr]
    base = next(folder for folder in location.ancestors() if not _WILDCARD.search(folder.uri) or folder.entry())
    with _as_os_errors():
        patterns = fs.GlobExpander.expand(location.uri.removeprefix(base.uri))
        found = [each for pattern in patterns for each in _search(fs, base, pattern.strip("/").split("/"))]
    return GlobMatches(base, [each for each in found if not is_hidden(each.name)] or [location])


def _search(fs: Any, folder: Location, steps: list[str]) -> Iterator[Location]:
    """Yield what lies below `folder` and matches `steps`, a pattern for each level. `fs` is Hadoop's Java package."""
    step, *rest = steps
    pattern = fs.GlobPattern(step)
    if pattern.hasWildcard():
        # Hidden folders hold unfinished output and tables' own records, so only a step that begins so enters one.
        visible = (entry for entry in folder.listing() if not is_hidden(entry.name) or is_hidden(step))
        entries = [entry for entry in visible if pattern.matches(entry.name)]
    else:
        name = re.sub(r"\\(.)", r"\1", step)  # without the glob's escapes
        named = (folder / name).entry()
        entries = [named._replace(name=name)] if named else []
    for entry in entries:
        if not rest or entry.is_dangling:
            yield folder / entry.name
        elif entry.is_folder:
            yield from _search(fs, folder / entry.name, rest)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Turn Java's exceptions into OSErrors, with no credentials in their messages."""
    try:
        yield
    except Py4JJavaError as error:
        message = without_secrets(error.java_exception.toString())
        raise (FileNotFoundError if message.startswith("java.io.FileNotFoundException") else OSError)(message) from None
    except PySparkException as error:  # PySpark converts some of Java's, such as that for a malformed path
        raise OSError(without_secrets(str(error))) from None


@dataclass(frozen=True, repr=False)
class HadoopLocation(Location):
    """A file or folder on a remote store, reached through the JVM of a Spark session.

    Attributes:
        spark: The session.
        system: Hadoop's `FileSystem`, a Java object.
        path: Hadoop's `Path`, fully qualified.
    """

    spark: SparkSession
    system: Any
    path: Any

    @property
    def _fs(self) -> Any:
        """The Java package `org.apache.hadoop.fs`."""
        return self.spark._jvm.org.apache.hadoop.fs  # type: ignore[union-attr]

    @property
    @override
    def uri(self) -> str:
        return self.path.toString()

    @property
    @override
    def parent(self) -> Self:
        return replace(self, path=self.path.getParent() or self.path)

    @property
    @override
    def can_rename(self) -> bool:
        # Behind a mount, the real file system counts too. One that Hadoop cannot rename on is taken for a store.
        with _as_os_errors():
            folder = next(each for each in (self, *self.ancestors()) if each.entry()).path
            schemes = {path.toUri().getScheme() for path in (folder, self.system.resolvePath(folder))}
            has_rename = all(self.system.getConf().get(f"fs.AbstractFileSystem.{scheme}.impl") for scheme in schemes)
        return has_rename and schemes.isdisjoint(_OBJECT_STORES)

    @override
    def __truediv__(self, name: str) -> Self:
        return replace(self, path=self._fs.Path(f"{self.uri.removesuffix('/')}/{name}"))

    @override
    def entry(self) -> Entry | None:
        with suppress(FileNotFoundError), _as_os_errors():
            return _to_entry(self.system.getFileStatus(self.path)) if self.system.exists(self.path) else None
        return None

    @override
    @_as_os_errors()
    def children(self) -> list[Entry]:
        return sorted(map(_to_entry, self.system.listStatus(self.path)))

    @override
    @_as_os_errors()
    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        stream = self.system.open(self.path)
        try:
            stream.seek(offset)
            return bytes(stream.readAllBytes() if size is None else stream.readNBytes(size))
        finally:
            stream.close()

    @override
    @_as_os_errors()
    def write(self, data: bytes) -> None:
        stream = self.system.create(self.path, True)
        try:
            stream.write(data)
            if stream.hasCapability("hsync"):  # HDFS would otherwise leave it in its data nodes' memory
                stream.hsync()
        finally:
            stream.close()

    @override
    def rename(self, target: Self) -> None:
        self._rename(target, "OVERWRITE")

    @override
    def rename_if_absent(self, target: Self) -> None:
        self._rename(target, "NONE")

    @_as_os_errors()
    def _rename(self, target: Self, option: str) -> None:
        """Rename through `FileContext`, since stores differ in what `FileSystem.rename` does to an existing file."""
        fs = self._fs
        gateway = self.spark.sparkContext._gateway
        options = gateway.new_array(fs.Options.Rename, 1)  # type: ignore[union-attr]
        options[0] = getattr(fs.Options.Rename, option)
        fs.FileContext.getFileContext(self.path.toUri(), self.system.getConf()).rename(self.path, target.path, options)

    @override
    @_as_os_errors()
    def remove_folder(self) -> None:
        self._remove(is_recursive=True)

    @override
    @_as_os_errors()
    def remove_file(self) -> None:
        self._remove(is_recursive=False)

    def _remove(self, is_recursive: bool) -> None:
        if not self.system.delete(self.path, is_recursive) and self.system.exists(self.path):
            raise OSError(f"{self} could not be deleted")

    @override
    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self.remove_file()  # Hadoop's plain delete refuses a folder that holds anything


def _to_entry(status: Any) -> Entry:
    return Entry(status.getPath().getName(), status.isDirectory(), status.getLen())
