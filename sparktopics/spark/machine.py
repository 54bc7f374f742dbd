"""How much memory this machine, or the container on it, allows."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def machine_memory(root: Path = Path("/")) -> int:
    """Return the bytes of memory that this process may use: the physical memory, or a control group's lower limit.

    Args:
        root: The folder that holds `proc` and `sys`.
    """
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _cgroup_limit_files(root):
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            limits.append(int(file.read_text()))
    return min(limits)


def _cgroup_limit_files(root: Path) -> Iterator[Path]:
    """Yield the files in which containers, Slurm and systemd set limits: on our control group, or on one above it."""
    memberships = root / "proc/self/cgroup"
    if not memberships.exists():
        return
    for line in memberships.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # cgroup versions 1 and 2
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            yield root / "sys/fs/cgroup" / controllers / folder / name
