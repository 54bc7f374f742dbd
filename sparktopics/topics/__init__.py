"""The topic model on NumPy arrays, without Spark."""
