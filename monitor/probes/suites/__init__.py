"""Suites: written probes of behaviour, watched or compared like any route."""
