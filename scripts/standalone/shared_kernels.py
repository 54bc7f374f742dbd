"""Lets the cluster's processes load the kernels that the checkout has compiled.

numba files machine code under the path of its source, and each executor unpacks the environment at a path of its own,
so each would compile every kernel again. sparktopics names its cache after the kernels' text, so a shipped copy that
differs from the checkout still finds nothing there.

This file is copied into the packed environment, and does nothing in a process that lacks `variables()`.
"""

import os
from pathlib import Path

import platformdirs
from numba.core.caching import UserProvidedCacheLocator

_SUBFOLDER_VARIABLE = "SHARED_KERNELS_SUBFOLDER"


class Locator(UserProvidedCacheLocator):
    """Looks in the checkout's subfolder of the cache, wherever the source lies."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return os.environ[_SUBFOLDER_VARIABLE]


def variables() -> dict[str, str]:
    """Return the environment variables with which another process shares this one's compiled kernels."""
    from sparktopics import kernels

    return {
        "NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sparktopics"),
        "NUMBA_CACHE_LOCATOR_CLASSES": f"{Path(__file__).stem}.{Locator.__name__}",
        _SUBFOLDER_VARIABLE: UserProvidedCacheLocator.get_suitable_cache_subpath(kernels.__file__),
    }
