"""Dashboards as code, and their delivery to Grafana."""
