"""Topic zones."""
