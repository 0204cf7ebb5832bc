"""Reading and sampling log files."""
