"""Sends the weekly report, and keeps Grafana up to date."""
