"""An installation outside the checkout, packed as the manual says."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).parents[2]


class Installation(NamedTuple):
    python: Path
    spark_home: Path
    archive: Path
    jobs: Path


def install(folder: Path) -> Installation:
    """With the versions that this Python has, Spark's included."""
    environment, pins, archive = folder / "environment", folder / "pins.txt", folder / "environment.tar.gz"
    pins.write_text(_run(sys.executable, "-m", "pip", "freeze", "--exclude-editable"))
    _run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    _run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "--constraint", pins, CHECKOUT)
    # Spark brings its own pyspark to the executors.
    packing = "--prefix", environment, "--output", archive, "--compress-level", 0, "--exclude", "*/pyspark/*"
    _run(sys.executable, "-m", "venv_pack", *packing)
    (spark_home,) = environment.glob("lib/*/site-packages/pyspark")
    return Installation(python, spark_home, archive, shutil.copytree(CHECKOUT / "jobs", folder / "jobs"))


def _run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
