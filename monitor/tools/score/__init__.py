"""What `score` sums up, and what it may quote."""
