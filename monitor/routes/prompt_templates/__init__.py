"""Learns prompt templates from filled-in prompts, remembering only keyed hashes."""
