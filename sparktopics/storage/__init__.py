"""Files by path or URI: through pyarrow where that needs no JVM, and through Spark's Hadoop client otherwise."""
