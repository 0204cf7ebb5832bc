"""Sending probes to the deployments that served them, within a budget."""
