"""Locations that Spark's Hadoop client reaches, with Spark's own settings and credentials."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from sparktopics.errors import InputError, without_secrets
from sparktopics.storage.arrow import ArrowLocation
from sparktopics.storage.location import Entry, Location

#: On these, writing an object is atomic and renaming one is not.
_OBJECT_STORES = frozenset(["s3", "s3a", "s3n", "gs", "oss", "cos", "cosn", "obs", "wasb", "wasbs"])


def locate(spark: SparkSession, name: str) -> Location:
    """A name without a scheme is on Spark's default file system."""
    if not name:
        raise InputError("A path is empty.")
    hadoop: Any = spark._jvm.org.apache.hadoop  # type: ignore[union-attr]
    conf = spark._jsparkSession.sessionState().newHadoopConf()
    is_local = name.startswith("file:") or ("://" not in name and conf.get("fs.defaultFS").startswith("file:"))
    if is_local:  # Hadoop's local file system would leave checksum files, which go stale when others write
        return ArrowLocation.of(name)
    try:
        with _as_os_errors():
            path = hadoop.fs.Path(name)
            system = path.getFileSystem(conf)
            return HadoopLocation(spark, system, system.makeQualified(path))
    except OSError as error:
        raise InputError(f"Spark cannot reach {name}: {error}") from None


def matches(spark: SparkSession, name: str) -> list[Location]:
    """What is so named; failing that, what the name matches as a glob, since no shell expands one in a URI."""
    location = locate(spark, name)
    with suppress(OSError), _as_os_errors():  # whoever reads it will report the failure
        if re.search(r"[*?\[{]", name) and location.entry() is None:
            path = spark._jvm.org.apache.hadoop.fs.Path(location.uri)  # type: ignore[union-attr]
            found = path.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf()).globStatus(path) or ()
            shown = (each.getPath() for each in found if not is_hidden(each.getPath().getName()))
            return [locate(spark, each.toString()) for each in shown] or [location]
    return [location]


def is_hidden(name: str) -> bool:
    """By Hadoop's convention."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise OSError(without_secrets(error.java_exception.toString())) from None


@dataclass(frozen=True, repr=False)
class HadoopLocation(Location):
    spark: SparkSession
    system: Any
    path: Any

    @property
    def _apache(self) -> Any:
        return self.spark._jvm.org.apache  # type: ignore[union-attr]

    @property
    def uri(self) -> str:
        return self.path.toString()

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=self._apache.hadoop.fs.Path(f"{self.uri}/{name}"))

    @_as_os_errors()
    def entry(self) -> Entry | None:
        return _entry(self.system.getFileStatus(self.path)) if self.system.exists(self.path) else None

    @_as_os_errors()
    def children(self) -> list[Entry]:
        return sorted(map(_entry, self.system.listStatus(self.path)))

    @_as_os_errors()
    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        stream = self.system.open(self.path)
        try:
            stream.seek(offset)
            return bytes(stream.readAllBytes() if size is None else stream.readNBytes(size))
        finally:
            stream.close()

    @_as_os_errors()
    def write(self, data: bytes) -> None:
        stream = self.system.create(self.path, True)
        try:
            stream.write(data)
        finally:
            stream.close()

    @_as_os_errors()
    def replace(self, data: bytes) -> None:
        if not self._has_atomic_rename():
            self.write(data)
            return
        draft = replace(self, path=self.path.getParent()) / f".{self.path.getName()}.{uuid.uuid4().hex}"
        draft.write(data)
        draft._rename(self, "OVERWRITE")

    @_as_os_errors()
    def _has_atomic_rename(self) -> bool:
        """Behind a mount, the real file system counts too. One that Hadoop cannot rename on is taken for a store."""
        folder = self.path.getParent()
        self.system.mkdirs(folder)
        schemes = {path.toUri().getScheme() for path in (folder, self.system.resolvePath(folder))}
        can_rename = all(self.system.getConf().get(f"fs.AbstractFileSystem.{scheme}.impl") for scheme in schemes)
        return can_rename and schemes.isdisjoint(_OBJECT_STORES)

    def _rename(self, target: Self, option: str) -> None:
        """FileSystem.rename refuses an existing file on HDFS, and moves a folder into an existing one."""
        fs, gateway = self._apache.hadoop.fs, self.spark.sparkContext._gateway
        options = gateway.new_array(fs.Options.Rename, 1)  # type: ignore[union-attr]
        options[0] = getattr(fs.Options.Rename, option)
        fs.FileContext.getFileContext(self.path.toUri(), self.system.getConf()).rename(self.path, target.path, options)

    @_as_os_errors()
    def remove_folder(self) -> None:
        self.system.delete(self.path, True)

    @_as_os_errors()
    def remove_file(self) -> None:
        self.system.delete(self.path, False)

    def remove_if_empty(self) -> None:
        with suppress(Py4JJavaError):
            self.system.delete(self.path, False)

    def move_unless_taken(self, target: Self) -> bool:
        if not self._has_atomic_rename():
            # Nothing is atomic across objects, so each writer adds its files and steps back if it then sees another's.
            names = [entry.name for entry in self.children()]
            for name in names if target.is_vacant() else ():
                (target / name).write((self / name).read())
            if [entry.name for entry in target.children()] == names:
                return True
            for name in names:
                (target / name).remove_file()
            return False
        try:
            with _as_os_errors():
                self._rename(target, "NONE")
        except OSError:
            if target.entry() is None:
                raise
            return False
        return True


def _entry(status: Any) -> Entry:
    return Entry(status.getPath().getName(), status.isDirectory(), status.getLen())
