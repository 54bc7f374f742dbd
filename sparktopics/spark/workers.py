"""Keeping Spark's Python workers quick between tasks."""

import gc
from functools import cache


@cache
def freeze_imports() -> None:
    """Exempt all that this worker has loaded from garbage collection. Call it in a task, once the kernels are loaded.

    A worker collects garbage after every task, and with numba's objects to walk that takes longer than a short task.
    Only the first call in a process does anything.
    """
    gc.collect()
    gc.freeze()
