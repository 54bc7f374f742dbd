"""File systems in memory, whose every call can be made to fail or to wait."""

import posixpath
from dataclasses import dataclass, replace

from sparktopics.storage.location import Entry, Location

#: How a disk replaces a file: as a local disk does, as some of Hadoop's do, and as an object store does.
KINDS = ("atomic rename", "delete, then rename", "no rename")


class Disk:
    """The files that processes share. With renames, data and names outlast a power cut only once they are synced."""

    def __init__(self, kind, files=()):
        self.kind = kind
        self.files = dict(files)  # content by path; folders exist only as prefixes
        self.unsynced_data = set()  # the paths whose content a power cut would lose
        self.former_names = {}  # by path, what it held when its folder was last synced; None for nothing

    def put(self, path, data):
        """Set a file's content, or delete it if `data` is None."""
        if self.kind != "no rename":
            self.former_names.setdefault(path, self.files.get(path))
        if data is None:
            self.files.pop(path, None)
        else:
            self.files[path] = data

    def cut_power(self):
        """The worst case: new names and data are lost, while deletions stand."""
        for path, former in self.former_names.items():
            if former is None:
                self.files.pop(path, None)
            elif path in self.files:
                self.files[path] = former
        self.files |= dict.fromkeys(self.unsynced_data & set(self.files), b"")
        self.unsynced_data = set()
        self.former_names = {}


class Process:
    """Makes every call to a disk, and counts them. Subclasses fail or wait before or after one."""

    def __init__(self):
        self.calls = 0

    def call(self, action):
        self.calls += 1
        return action()


@dataclass(frozen=True, repr=False)
class MemoryLocation(Location):
    """A path on a `Disk`, as one `Process` reaches it."""

    disk: Disk
    process: Process
    path: str

    @property
    def uri(self):
        return f"memory:{self.path}"

    @property
    def parent(self):
        return replace(self, path=posixpath.dirname(self.path))

    @property
    def can_rename(self):
        return self.disk.kind != "no rename"

    def __truediv__(self, name):
        return MemoryLocation(self.disk, self.process, f"{self.path}/{name}")

    def _below(self):
        """The content of every file below this folder, by relative path."""
        prefix = f"{self.path}/"
        return {path[len(prefix) :]: data for path, data in self.disk.files.items() if path.startswith(prefix)}

    def _data(self):
        if self.path not in self.disk.files:
            raise FileNotFoundError(self.path)
        return self.disk.files[self.path]

    def entry(self):
        def entry():
            if self.path in self.disk.files:
                return Entry(self.name, False, len(self._data()))
            return Entry(self.name, True, 0) if self._below() else None

        return self.process.call(entry)

    def children(self):
        def children():
            entries = set()
            for path, data in self._below().items():
                name, slash, _ = path.partition("/")
                entries.add(Entry(name, is_folder=bool(slash), size=0 if slash else len(data)))
            if not entries:
                raise FileNotFoundError(self.path)
            return sorted(entries)

        return self.process.call(children)

    def read(self, offset=0, size=None):
        return self.process.call(lambda: self._data()[offset:][:size])

    def write(self, data):
        if self.can_rename:  # there a file is seen while it is being written
            self.process.call(lambda: self.disk.put(self.path, data[: len(data) // 2]))
            self.disk.unsynced_data.add(self.path)
        self.process.call(lambda: self.disk.put(self.path, data))

    def sync(self):
        def sync():
            self.disk.unsynced_data.discard(self.path)
            for path in [path for path in self.disk.former_names if posixpath.dirname(path) == self.path]:
                del self.disk.former_names[path]

        if self.can_rename:
            self.process.call(sync)

    def _move_to(self, target):
        assert self.can_rename
        self.disk.put(target.path, self._data())
        if self.path in self.disk.unsynced_data:
            self.disk.unsynced_data.add(target.path)
        self.disk.put(self.path, None)

    def rename(self, target):
        if self.disk.kind == "delete, then rename":
            target.remove_file()
        self.process.call(lambda: self._move_to(target))

    def rename_if_absent(self, target):
        def rename():
            if target.path in self.disk.files:
                raise FileExistsError(target.path)
            self._move_to(target)

        self.process.call(rename)

    def remove_file(self):
        self.process.call(lambda: self.disk.put(self.path, None))

    def remove_folder(self):
        for path in self.process.call(self._below):
            (self / path).remove_file()
