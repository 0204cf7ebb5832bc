"""When to replay, and when a change becomes a page.

To follow one round, read `pool.py` (before the replays), `round.py` (after them) and `transitions.py`.
`case.py` names the phases, `causes.py` has the table of causes, and `thresholds.py` the numbers.
"""
