"""Replays a panel against two or more models or system prompts, and says whether the new ones are worse."""
