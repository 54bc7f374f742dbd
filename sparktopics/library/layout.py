"""The names inside a library: of its files and folders, its tables, and its versions.

A version's name is its path in the library, such as `versions/000007-1eb47488068e`: its number, and its run's id.
"""

import re
from datetime import UTC, datetime

from sparktopics.storage.location import Location

# At the top of a library.
IDENTITY = "library.json"
CURRENT = "CURRENT"
LOG = "log"
VERSIONS = "versions"
CURATION = "curation"
RUNS = "runs"
WORK = "work"

# In a version, besides its tables.
MANIFEST = "manifest.json"
REPORT = "report.html"
MODEL = "model"
NEW_STRAYS = "new_strays"

#: The tables that say how a version differs from its parent. A later version needs nothing from them.
HISTORY_TABLES = ("changes", "topic_history")
#: The tables of every new version. A stage may add others.
TABLES = ("documents", "topics", "clusters", "hierarchy", *HISTORY_TABLES)

_VERSION = re.compile(r"versions/(\d{6,})-\w+")
_TYPED_VERSION = re.compile(r"(?:versions/)?([0-9]{1,18})(-\w+)?/?")


def is_library(root: Location) -> bool:
    """Whether `root` is a folder with a library's identity file. It may have no version yet."""
    entry = root.entry()
    return entry is not None and entry.is_folder and (root / IDENTITY).entry() is not None


def read_current(root: Location) -> str | None:
    """Return the version that CURRENT names; None if it is missing or names none. The log may know of a later one."""
    try:
        version = (root / CURRENT).read().decode("utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return None
    return version if _VERSION.fullmatch(version) else None


def version_number(version: str | None) -> int:
    """Return the number in a version's full name; 0 for anything else."""
    match = _VERSION.fullmatch(version or "")
    return int(match[1]) if match else 0


def typed_version_number(typed: str | int) -> int:
    """Return the number of a version as a user names it: by number, folder name or path. 0 if it names none."""
    match = _TYPED_VERSION.fullmatch(str(typed).strip())
    return int(match[1]) if match else 0


def names_version(typed: str | int, version: str) -> bool:
    """Whether what a user `typed` means `version`: the number must agree, and the run's id if it has one."""
    match = _TYPED_VERSION.fullmatch(str(typed).strip())
    return match is not None and version_number(version) == int(match[1]) and version.endswith(match[2] or "")


def part_name(number: int = 0) -> str:
    """Return the name of a table's Parquet file of this number."""
    return f"part-{number:05d}.parquet"


def timestamp(moment: datetime | None = None) -> str:
    """Spell a moment in UTC, by default the present one, as the library's files do."""
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")
