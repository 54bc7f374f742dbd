"""The jobs: they read, call the layers above, and write."""
