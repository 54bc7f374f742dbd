"""Spark's Python daemon, with the package and its kernels loaded before it forks any worker.

Spark replaces a worker that has idled for a minute, or whose task failed or was cut short by `limit`. A new one spends
seconds on imports, which is longer than most tests' work. The tests that start a process keep Spark's own daemon.
"""

import gc
import importlib

from pyspark import daemon

from sparktopics.pipeline.startup import compile_kernels

if __name__ == "__main__":
    for module in ("pandas", "pyspark.worker", "sparktopics.pipeline.indexing"):
        importlib.import_module(module)
    compile_kernels()
    gc.freeze()  # a worker collects garbage after every task, and need not walk all this
    daemon.manager()
