"""How much memory this machine, or the container on it, allows."""

import os
from contextlib import suppress
from pathlib import Path


def machine_memory(root: Path = Path("/")) -> int:
    """In bytes. Containers, Slurm and systemd set their limits on a control group or on one above it."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    listing = root / "proc/self/cgroup"
    for _, controllers, group in (
        (line.split(":", 2) for line in listing.read_text().splitlines()) if listing.exists() else ()
    ):
        for folder in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            name = "memory.limit_in_bytes" if controllers else "memory.max"  # versions 1 and 2
            with suppress(OSError, ValueError):  # there is no such file, or it says "max"
                limits.append(int((root / "sys/fs/cgroup" / controllers / folder / name).read_text()))
    return min(limits)
