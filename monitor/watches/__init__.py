"""Which routes are watched, and the state of each watch."""
