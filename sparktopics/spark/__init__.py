"""The plumbing between sparktopics and Spark. This file imports nothing, so `submit` and `machine` need no pyspark.

- `session`: finding or starting a session, and refusing Spark Connect.
- `jvm`: launching a quiet JVM that an interruption does not leave behind.
- `submit`: whether spark-submit started this process.
- `machine`: how much memory the machine or its container allows.
- `runtime`: whether the Java, the Python and the locale suit Spark.
- `executors`: whether the executors' Python matches the driver's.
- `failures`: turning Spark's stack traces into short errors.
- `scopes`: caches and broadcasts that are released when a block ends; job groups for threads.
- `files`: reading files whose names Spark would take for globs.
- `frames`: making a DataFrame from Arrow.
- `workers`: keeping Python workers quick between tasks.
"""
