"""What intake makes of a sample: streams, watches and the live lane."""
