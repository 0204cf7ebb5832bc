"""Slack messages: their layout, and the two ways to send them."""
