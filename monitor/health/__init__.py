"""Whether the monitor itself is well, and how it says so."""
