"""numba loops on bare arrays. Nothing here knows about Spark, text or files."""
