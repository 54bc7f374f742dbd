"""From Parquet to a vocabulary and cached sparse blocks."""
