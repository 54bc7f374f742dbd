"""What people see: the HTML report, terminal views and plots."""
