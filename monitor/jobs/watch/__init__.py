"""Replays a pool's probes, and saves what the policy makes of the replies."""
