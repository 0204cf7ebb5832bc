"""Finds the changes in a recorded log. It calls no model."""
