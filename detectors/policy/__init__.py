"""When to replay, and when a change becomes a page.

To follow one round, read `round.py`, then `pacing.py` (before its replays) and `transitions.py` (after).
`case.py` names the phases, `causes.py` has the table of causes, and `thresholds.py` the numbers.
"""
