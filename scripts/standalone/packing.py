"""Installing sparktopics outside the checkout, and packing that environment for executors as the manual says."""

import importlib.metadata
import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from standalone import shared_kernels

CHECKOUT = Path(__file__).parents[2]

#: Spark brings its own pyspark to the executors. The rest are a fifth of the archive, which every JVM unpacks, and no
#: executor imports them: headers, tests, and what draws the plots.
_NOT_PACKED = (
    *("*/pyspark/*", "*/pyarrow/include/*", "*/numba/tests/*", "*/pandas/tests/*", "*/scipy/*/tests/*"),
    *("*/numpy/*/tests/*", "*/matplotlib/*", "*/fontTools/*", "*/PIL/*", "*/pillow.libs/*"),
)


class Installation(NamedTuple):
    """The paths of an environment that holds sparktopics and only the dependencies that it declares."""

    python: Path
    spark_home: Path
    archive: Path  # the packed environment
    jobs: Path  # a copy of the checkout's jobs/


def install(folder: Path) -> Installation:
    """Install and pack the checkout under `folder`, with the versions that this Python has, Spark's included."""
    environment = folder / "environment"
    python = environment / "bin/python"
    pins = folder / "pins.txt"
    pins.write_text(_run(sys.executable, "-m", "pip", "freeze", "--exclude-editable"))
    _run(sys.executable, "-m", "venv", "--without-pip", environment)
    (site_packages,) = environment.glob("lib/*/site-packages")
    # pip would take half a minute to unpack these again. It still checks them, and installs whatever is missing.
    for name in _dependencies("sparktopics"):
        _link_package(name, site_packages)
    _run(sys.executable, "-m", "pip", "--python", python, "install", "--constraint", pins, CHECKOUT)
    shutil.copy(shared_kernels.__file__, site_packages)

    archive = folder / "environment.tar.gz"
    options = ["--prefix", environment, "--output", archive, "--compress-level", 0]
    exclusions = [f"--exclude={pattern}" for pattern in _NOT_PACKED]
    _run(sys.executable, "-m", "venv_pack", *options, *exclusions)
    jobs = shutil.copytree(CHECKOUT / "jobs", folder / "jobs")
    return Installation(python, site_packages / "pyspark", archive, jobs)


def _dependencies(name: str, extras: Iterable[str] = ()) -> set[str]:
    """Return the names of the packages that an installed package requires with these extras, directly or not."""
    names = set()
    for requirement in map(Requirement, importlib.metadata.requires(name) or ()):
        marker = requirement.marker
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            names |= {canonicalize_name(requirement.name), *_dependencies(requirement.name, requirement.extras)}
    return names


def _link_package(name: str, site_packages: Path) -> None:
    """Put a package of this Python's into another environment, with the bytecode that has been written for it."""
    distribution = importlib.metadata.distribution(name)
    files = {str(file) for file in distribution.files or () if file.parts[0] != ".."}  # not its commands
    files |= {importlib.util.cache_from_source(file) for file in files if file.endswith(".py")}
    for file in files:
        source = Path(str(distribution.locate_file(file)))
        if source.exists():
            target = site_packages / file
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                target.hardlink_to(source)
            except OSError:  # it is on another file system
                shutil.copy2(source, target)


def _run(*command: object) -> str:
    """Return what the command prints, or exit if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
