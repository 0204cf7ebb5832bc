"""Panels: choosing logged requests, and making redacted probes of them."""
