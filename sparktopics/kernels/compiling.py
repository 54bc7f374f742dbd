"""How kernels are compiled, and where their machine code is kept."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True}


def _cache_folder() -> Path | None:
    """A writable folder for this exact source, or None, in which case each process compiles for itself."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    if not sources:  # imported from a zip
        return None
    # numba notices edits to a kernel's own file only, so the folder is named after all of them.
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    lasting = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sparktopics")
    executors = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0]  # shared by its workers, while it runs
    for folder in (Path(parent, digest) for parent in (lasting, executors) if parent):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None


_CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs on one thread and releases the GIL."""
    config: Any = numba.config
    former, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE_FOLDER or "")
    try:
        return cast(Function, numba.njit(cache=_CACHE_FOLDER is not None, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = former


def helper(function: Function) -> Function:
    """Compile a function that only kernels call.

    It cannot allocate, which spares it the atomic reference counts that numba puts around every array argument.
    """
    options: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))
