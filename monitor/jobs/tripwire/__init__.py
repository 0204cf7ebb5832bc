"""Sends each deployment's tiny calls, and tells its pools of a trip."""
