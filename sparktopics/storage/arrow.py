"""Locations that pyarrow reaches."""

import os
import posixpath
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from pyarrow import fs

from sparktopics.storage.location import Entry, Location

SCHEMES = ("file:", "s3:", "s3a:", "gs:", "gcs:", "hdfs:", "abfs:", "abfss:")


@dataclass(frozen=True, repr=False)
class ArrowLocation(Location):
    system: fs.FileSystem
    path: str
    prefix: str  # of the URI, before `path`

    @classmethod
    def of(cls, name: str) -> Self:
        if name.startswith("file:"):
            name = "/" + name.removeprefix("file:").removeprefix("//localhost").lstrip("/")
        if "://" not in name:
            return cls(fs.LocalFileSystem(), os.path.abspath(os.path.expanduser(name)), "file://")
        system, path = fs.FileSystem.from_uri(name.replace("s3a://", "s3://", 1))
        path = path.rstrip("/")
        return cls(system, path, name.partition("?")[0].rstrip("/").removesuffix(path))

    @property
    def uri(self) -> str:
        return self.prefix + self.path

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=posixpath.join(self.path, name))

    def entry(self) -> Entry | None:
        info = self.system.get_file_info(self.path)
        return None if info.type == fs.FileType.NotFound else _entry(info)

    def children(self) -> list[Entry]:
        return sorted(map(_entry, self.system.get_file_info(fs.FileSelector(self.path))))

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        with self.system.open_input_file(self.path) as file:
            return file.read_at(file.size() - offset if size is None else size, offset)

    def write(self, data: bytes) -> None:
        self.system.create_dir(posixpath.dirname(self.path))
        with self.system.open_output_stream(self.path, compression=None) as file:
            file.write(data)

    def replace(self, data: bytes) -> None:
        folder, name = posixpath.split(self.path)
        draft = replace(self, path=f"{folder}/.{name}.{uuid.uuid4().hex}")
        draft.write(data)
        self.system.move(draft.path, self.path)

    def remove_folder(self) -> None:
        self.system.delete_dir(self.path)

    def remove_file(self) -> None:
        with suppress(FileNotFoundError):
            self.system.delete_file(self.path)

    def remove_if_empty(self) -> None:
        if isinstance(self.system, fs.LocalFileSystem):  # elsewhere pyarrow can only delete a folder with its content
            with suppress(OSError):
                os.rmdir(self.path)

    def move_unless_taken(self, target: Self) -> bool:
        try:
            self.system.move(self.path, target.path)  # which never replaces a folder that holds something
        except OSError:
            if target.entry() is None:
                raise
            return False
        return True


def _entry(info: fs.FileInfo) -> Entry:
    return Entry(info.base_name, info.type == fs.FileType.Directory, info.size or 0)
