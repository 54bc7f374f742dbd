"""The decorators that compile kernels with numba, and the folder in which their machine code is cached."""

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
    """Return a writable cache folder for this exact source. With None, each process compiles for itself."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    if not sources:  # imported from a zip
        return None
    # numba notices edits to a kernel's own file only, so the folder is named after all of them.
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    user_cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sparktopics")
    # An executor may have no home folder. Its workers share its scratch folder for as long as it runs.
    executor_scratch = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0]
    for parent in filter(None, (user_cache, executor_scratch)):
        folder = Path(parent, digest)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None


_CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """Compile `function`, at its first call, for Python to call. It runs on one thread and releases the GIL."""
    config: Any = numba.config
    previous_folder = config.CACHE_DIR  # a global setting, which other users of numba must find unchanged
    config.CACHE_DIR = str(_CACHE_FOLDER or "")
    try:
        return cast(Function, numba.njit(cache=_CACHE_FOLDER is not None, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = previous_folder


def helper(function: Function) -> Function:
    """Compile `function` for kernels to call. Python cannot call the result.

    It cannot allocate, which spares it the atomic reference counts that numba puts around every array argument.
    """
    options: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))
