"""Measures over a corpus, and comparing models."""
