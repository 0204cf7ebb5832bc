"""Where the stored replays show that a change began. The sequential test's own guess is often too early."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import accumulate

from sqlmodel import Session

from detectors.findings import Change, Finding
from detectors.observation import AMOUNTS
from monitor.incidents.stored_replays import (
    COLUMNS,
    StoredReplay,
    before,
    part_of_move,
    read_replays,
    since,
    usual_values,
)

_MOST_REPLAYS = 5000
_CLEAR = 3.0  # The logarithm of how much likelier one account of the replays must be than another.
_RAREST = 0.002  # No rate is taken to be nearer to 0 or 1.


def with_true_onset(session: Session, finding: Finding) -> Finding:
    """Only a change of the model shows in unchanged requests, so only its onset can move."""
    if finding.cause != "upstream":
        return finding
    shown = [_onset(session, finding.watch, change) for change in finding.changes]
    first = min(filter(None, shown), default=0)
    changes = (
        replace(change, onset=onset or max(change.onset, first))
        for change, onset in zip(finding.changes, shown, strict=True)
    )
    return replace(finding, changes=tuple(changes))


def _onset(session: Session, watch_id: int, change: Change) -> float | None:
    """The likeliest start, or the guess if that is nearly as likely. None if the replays show no change."""
    if change.metric not in COLUMNS:
        return None
    guess = datetime.fromtimestamp(change.onset, UTC)
    scored = COLUMNS[change.metric].is_not(None)
    replays = read_replays(session, since(watch_id, guess), scored, most=_MOST_REPLAYS, earliest=True)
    if change.metric in AMOUNTS:
        odds = list(_odds_of_amounts(change, read_replays(session, before(watch_id, guess)), replays))
    else:
        odds = [_odds_of_rate(change, replay.values[change.metric]) for replay in replays]
    from_each = list(accumulate(reversed(odds)))[::-1]
    best = max(from_each, default=0)
    if best < _CLEAR:
        return None
    return (
        change.onset if best - from_each[0] < _CLEAR else replays[from_each.index(best)].sent_at.timestamp()
    )


def _odds_of_rate(change: Change, value: float) -> float:
    old, new = (min(max(rate, _RAREST), 1 - _RAREST) for rate in (change.before, change.after))
    return math.log(new / old if value else (1 - new) / (1 - old))


def _odds_of_amounts(
    change: Change, earlier: Sequence[StoredReplay], replays: Sequence[StoredReplay]
) -> Iterator[float]:
    """From -1 for a reply at its probe's old level to 1 for one that has moved as the change says."""
    usual = usual_values(earlier, change.metric)
    for replay in replays:
        value = replay.values[change.metric]
        yield min(max(2 * part_of_move(change, usual.setdefault(replay.probe, value), value) - 1, -1), 1)
