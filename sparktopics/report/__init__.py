"""What people see: terminal views of a library and of a run."""
