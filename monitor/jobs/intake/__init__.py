"""Samples the logs, scores the logged replies, and keeps the panels full."""
