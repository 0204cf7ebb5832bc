"""Slack messages: plain values in, payloads out, and the two ways to send them."""
