"""What the layers below need from Spark: a session, scoped caches and broadcasts, and an exact sum."""
