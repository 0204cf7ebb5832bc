"""What each turn asks for, and what later turns keep, amend or drop."""
