"""What the commands do, apart from running the daemon."""
