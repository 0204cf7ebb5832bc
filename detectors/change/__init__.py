"""Sequential tests for change. docs/statistics.md gives the method and its guarantee."""
