"""Remote locations that pyarrow reaches, for use without a Spark session."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from pyarrow import fs
from typing_extensions import override

from sparktopics.storage.local import LocalLocation
from sparktopics.storage.location import Entry, Location, NoExclusiveRename, uri_scheme

#: The URI schemes that can be reached without Spark.
ARROW_SCHEMES = ("file", "s3", "s3a", "gs", "gcs", "hdfs", "abfs", "abfss")


def locate_without_spark(name: str) -> Location:
    """Return the location of a path or URI, without starting Spark. A name without a scheme is on this machine."""
    return LocalLocation.of(name) if uri_scheme(name) in (None, "file") else ArrowLocation.of(name)


@dataclass(frozen=True, repr=False)
class ArrowLocation(Location):
    """A file or folder on a remote store, reached through pyarrow with the credentials in the environment.

    Attributes:
        system: The store's client.
        path: The path as that client wants it, which on an object store begins with the bucket.
        prefix: The part of the URI before `path`.
    """

    system: fs.FileSystem
    path: str
    prefix: str

    @classmethod
    def of(cls, uri: str) -> Self:
        """Locate a URI, as pyarrow or Hadoop would write it."""
        uri = re.sub(r"^([^:]+):/(?!/)", r"\1:///", uri)  # Hadoop writes a URI that has no host with one slash
        system, path = fs.FileSystem.from_uri(uri.replace("s3a://", "s3://", 1))
        path = path.rstrip("/")
        return cls(system, path, uri.partition("?")[0].rstrip("/").removesuffix(path))

    @property
    @override
    def uri(self) -> str:
        return self.prefix + self.path

    @property
    @override
    def parent(self) -> Self:
        return replace(self, path=posixpath.dirname(self.path) or self.path)

    @property
    @override
    def can_rename(self) -> bool:
        return self.system.type_name == "hdfs"

    @override
    def __truediv__(self, name: str) -> Self:
        return replace(self, path=posixpath.join(self.path, name))

    @override
    def entry(self) -> Entry | None:
        info = self.system.get_file_info(self.path)
        return None if info.type == fs.FileType.NotFound else _to_entry(info)

    @override
    def children(self) -> list[Entry]:
        return sorted(map(_to_entry, self.system.get_file_info(fs.FileSelector(self.path))))

    @override
    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        with self.system.open_input_file(self.path) as file:
            return file.read_at(file.size() - offset if size is None else size, offset)

    @override
    def write(self, data: bytes) -> None:
        self.system.create_dir(self.parent.path)
        with self.system.open_output_stream(self.path, compression=None) as file:
            file.write(data)

    @override
    def rename(self, target: Self) -> None:
        self.system.move(self.path, target.path)

    @override
    def rename_if_absent(self, target: Self) -> None:
        raise NoExclusiveRename("pyarrow's move replaces its target")

    @override
    def remove_folder(self) -> None:
        with suppress(FileNotFoundError):
            self.system.delete_dir(self.path)

    @override
    def remove_file(self) -> None:
        with suppress(FileNotFoundError):
            self.system.delete_file(self.path)


def _to_entry(info: fs.FileInfo) -> Entry:
    return Entry(info.base_name, info.type == fs.FileType.Directory, info.size or 0)
