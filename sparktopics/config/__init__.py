"""Settings, the sources that they are read from, and the limits on input."""
