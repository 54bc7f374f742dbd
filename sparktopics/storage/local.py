"""Locations on this machine's own file systems."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from typing_extensions import override

from sparktopics.storage.location import Entry, Location, NoExclusiveRename, uri_scheme

#: What FAT, SMB and FUSE mounts answer to a call that they lack.
_UNSUPPORTED = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL)


@dataclass(frozen=True, repr=False)
class LocalLocation(Location):
    """A file or folder on this machine, by its absolute `path`."""

    path: Path
    can_rename = True

    @classmethod
    def of(cls, name: str) -> Self:
        """Locate a path, which may be relative or begin with `~`, or a `file:` URI."""
        if uri_scheme(name) == "file":
            name = "/" + name.partition(":")[2].removeprefix("//localhost").lstrip("/")
        return cls(Path(os.path.abspath(os.path.expanduser(name))))

    @property
    @override
    def uri(self) -> str:
        return f"file://{self.path}"

    @property
    @override
    def parent(self) -> Self:
        return type(self)(self.path.parent)

    @override
    def __truediv__(self, name: str) -> Self:
        return type(self)(self.path / name)

    @override
    def resolved(self) -> Self:
        return type(self)(Path(os.path.realpath(self.path)))

    @override
    def entry(self) -> Entry | None:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return Entry(self.path.name, is_folder=False, size=0, is_dangling=True) if self.path.is_symlink() else None
        return Entry(self.path.name, stat.S_ISDIR(status.st_mode), status.st_size)

    @override
    def children(self) -> list[Entry]:
        entries = ((self / name).entry() for name in sorted(os.listdir(self.path)))
        return [entry for entry in entries if entry]  # a file may go between the two calls

    @override
    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        with self.path.open("rb") as file:
            file.seek(offset)
            return file.read(size)

    @override
    def write(self, data: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(data)

    @override
    def sync(self) -> None:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
        finally:
            os.close(descriptor)

    @override
    def rename(self, target: Self) -> None:
        self.path.replace(target.path)

    @override
    def rename_if_absent(self, target: Self) -> None:
        try:
            os.link(self.path, target.path)  # unlike a rename, this fails if the target exists
        except OSError as error:
            if error.errno in _UNSUPPORTED:
                raise NoExclusiveRename(str(error)) from None
            raise

    @override
    def remove_folder(self) -> None:
        while self.path.exists():
            with suppress(FileNotFoundError):  # another process is removing it too
                shutil.rmtree(self.path)

    @override
    def remove_file(self) -> None:
        self.path.unlink(missing_ok=True)

    @override
    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self.path.rmdir()
