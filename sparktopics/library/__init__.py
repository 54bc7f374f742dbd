"""A library on disk: its format, its versions, and publishing."""
