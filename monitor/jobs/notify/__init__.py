"""Delivers the outbox to Slack."""
