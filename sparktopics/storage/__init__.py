"""Files by path or URI: through pyarrow where that needs no JVM, and through Spark's Hadoop client otherwise.

- `location`: the interface to a file or folder, which the next three implement.
- `local`: this machine's file systems.
- `arrow`: remote stores, through pyarrow.
- `hadoop`: remote stores, through a Spark session; and globs.
- `atomic`: replacing or creating a small file in one step.
- `consensus`: choosing one of several writers, on a store that cannot rename.
- `parquet`: reading the footers of many Parquet files.
"""
