"""A Spark standalone cluster on loopback, and the trials that are run on it."""
