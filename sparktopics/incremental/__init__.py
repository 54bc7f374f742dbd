"""Keeping a library current: what changed, how much work that needs, and whether it is safe to publish."""
