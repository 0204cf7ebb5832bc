"""An incident ends on evidence that behaviour is back at the frozen baseline, never for want of data."""

import math

from detectors.change.effects import Difference
from detectors.findings import Change
from detectors.observation import AMOUNTS
from detectors.policy.differences import Differences, differences
from detectors.policy.memory import size_of
from detectors.policy.thresholds import FEWEST_REPLIES, FRESH_KEPT, NOISE, RECOVERY_ODDS
from detectors.policy.watch import PooledWatch

_LEAST_VARIANCE = 0.02  # A rate that was 0 or 1 in the logs is not known to be exactly that.


def could_be_seen(watch: PooledWatch) -> bool:
    return bool(watch.baseline_probes) or all(map(_shows_in_logs, watch.case.changes.values()))


def latest_differences(watch: PooledWatch) -> Differences:
    return differences([(memory.baseline, memory.lately) for memory in watch.memories if memory.lately])


def fade_old_replies(watch: PooledWatch) -> None:
    fresh = sum(size_of(totals) for memory in watch.memories for totals in memory.fresh.values())
    if fresh > 2 * FRESH_KEPT:
        for memory in watch.memories:
            memory.fade(FRESH_KEPT / fresh)
        watch.rewritten = True


def looks_well(watch: PooledWatch, lately: Differences) -> bool:
    """Whether the latest replies are more like the baseline than like the incident."""
    changes = watch.case.changes
    return sum(_odds(changes[metric], lately[metric]) for metric in changes if metric in lately) > 0


def is_complete(watch: PooledWatch, lately: Differences) -> bool:
    """Each change is gone from the replays, for a whole hold, or from the logs that showed it."""
    since = watch.case.recovering_since
    lasting = lately if since is not None and watch.cycle >= since + watch.settings.hold else {}
    return all(
        _is_back(watch, change, lasting.get(metric)) or _is_back(watch, change, _in_logs_now(watch, change))
        for metric, change in watch.case.changes.items()
    )


def _shows_in_logs(change: Change) -> bool:
    return change.lane == "live" and change.metric not in AMOUNTS


def _in_logs_now(watch: PooledWatch, change: Change) -> Difference | None:
    logged = watch.view.live.changes.get(change.metric)
    if logged is None or not _shows_in_logs(change):
        return None
    now = logged.change
    variance = max(change.before * (1 - change.before), _LEAST_VARIANCE)
    error = math.sqrt(variance / change.count_before + variance / now.count_after)
    return Difference(change.metric, change.before, now.after, error, change.count_before, now.count_after)


def _is_back(watch: PooledWatch, change: Change, now: Difference | None) -> bool:
    """What is left of the drop must be under the minimum effect, or too small to tell from nothing."""
    if now is None or now.count_after < FEWEST_REPLIES:
        return False
    is_near = now.along(Difference.of(change)) < max(watch.minimum(change.metric), NOISE * now.error)
    return is_near and _odds(change, now) >= RECOVERY_ODDS


def _odds(change: Change, now: Difference) -> float:
    """The log odds of "back at the baseline" against "still as in `change`"."""
    # Both start from the same baseline, so its part of the error is left out.
    variance = now.error**2 * now.count_before / (now.count_before + now.count_after)
    if change.metric not in AMOUNTS:
        # A few good replies scatter as little as the baseline does, but a broken model gives them too.
        halfway = (change.before + change.after) / 2
        variance = max(variance, halfway * (1 - halfway) / max(now.count_after, 1))
    drop = Difference.of(change)
    return drop.size * (drop.size / 2 - now.along(drop)) / variance
