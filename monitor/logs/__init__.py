"""Sampling logs and reading their formats."""
