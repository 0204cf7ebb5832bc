"""Wires the jobs together, schedules them, and shows that it is alive."""
