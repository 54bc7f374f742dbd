"""The hierarchy."""
