"""How many replays a watch is due: by the clock in the daemon, or by whole cycles under `run --cycles`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from detectors.policy import thresholds
from detectors.policy.budget import Allocation
from detectors.policy.inputs import WatchView
from detectors.policy.settings import DAY, Settings
from detectors.policy.watch import PooledWatch


@dataclass
class PacedSchedule:
    """Spreads the spending over the day."""

    elapsed: float  # Cycles since the last round.
    pace: float  # The share of the calm rate that the rest of the day can afford.

    def calm(self, watch: PooledWatch) -> int:
        state, earned = watch.state, self.elapsed * self.pace * watch.share.per_cycle
        state.surged = max(state.surged - earned * thresholds.SHORT_SURGE_SHARE, 0)
        state.credit += earned
        if state.credit < 0 and not watch.warming:
            state.credit = 0  # The cap has covered what the warm-up borrowed.
        due = max(int(state.credit + 1e-9), 0)
        state.credit -= due
        return due

    def surge(self, watch: PooledWatch) -> int:
        return math.ceil(watch.share.per_cycle / 2)

    def warm_up(self, watch: PooledWatch, cold: int, calm: int) -> int:
        extra = int(min(max(cold - calm, 0), warm_up_room(watch)))
        watch.state.credit -= extra
        return extra

    def short_surge_room(self, watch: PooledWatch) -> float:
        return short_surge_allowance(watch.replays_per_day) - watch.state.surged


@dataclass
class BackToBackSchedule:
    """No clock spreads the spending, so it tapers and leaves enough to confirm a change."""

    laps: float  # How often what is left of the cap would pay for all the probes of the pool.
    elapsed = 1.0

    def calm(self, watch: PooledWatch) -> int:
        probes = len(watch.probes)
        affordable = max(probes * self.laps / thresholds.CYCLES_AHEAD, thresholds.SMALLEST_CYCLE)
        return watch.settings.per_cycle or round(min(max(probes, watch.share.per_cycle), affordable))

    def surge(self, watch: PooledWatch) -> int:
        return thresholds.SURGE_FACTOR * self.calm(watch)

    def warm_up(self, watch: PooledWatch, cold: int, calm: int) -> int:
        return 0 if watch.settings.per_cycle else min(cold, calm)

    def short_surge_room(self, watch: PooledWatch) -> float:
        return math.inf


Schedule = PacedSchedule | BackToBackSchedule


def schedule_for(
    views: Sequence[WatchView],
    allocation: Allocation,
    settings: Settings,
    last_round: float | None,
    now: float,
    left: float,
) -> Schedule:
    if not settings.paced:
        return BackToBackSchedule(left / (sum(probe.cost for view in views for probe in view.probes) or 1))
    elapsed = 1 if last_round is None else (now - last_round) / settings.every
    return PacedSchedule(min(max(elapsed, 0), thresholds.LONGEST_GAP), _pace(allocation, settings, now, left))


def _pace(allocation: Allocation, settings: Settings, now: float, left: float) -> float:
    """After a warm-up or a surge, calm replays slow down, so that they need not stop before midnight."""
    needed = (DAY - now % DAY) / settings.every * allocation.spending
    if settings.per_cycle or not needed:
        return 1
    spare = left - settings.daily_cap * thresholds.RESERVE * thresholds.RESERVE_AT_MIDNIGHT
    return min(max(spare / needed, thresholds.SLOWEST_PACE), 1)


def warm_up_room(watch: PooledWatch) -> float:
    """A warm-up may run a day ahead of its pace."""
    return max(watch.state.credit + watch.replays_per_day, 0)


def short_surge_allowance(replays_per_day: float) -> float:
    """The replays that a watch may save up for short surges."""
    return max(thresholds.DAYS_SAVED * replays_per_day * thresholds.SHORT_SURGE_SHARE, thresholds.SURGE_BATCH)
