"""Pure logic, with no I/O and no clock: checks on replies, and tests for change."""
