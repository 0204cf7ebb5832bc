"""How a watch stands, what keeps it from being tested, and what it could find."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from detectors.observation import PASS_RATES
from detectors.policy.case import Phase
from detectors.policy.memory import count, merged
from detectors.policy.settings import Settings
from detectors.policy.state import Outage
from detectors.policy.thresholds import FIRM, LATELY_UNFUNDED, THIN_MARGIN, WARM_REPLIES
from detectors.policy.time_to_page import DROPS, Coverage, delay
from detectors.policy.watch import PooledWatch

Stage = Literal["warming up", "steady", "suspect", "incident", "thin", "blind"]
Obstacle = Literal[
    "no reply",  # The pool's last round brought none, which may be chance.
    "outage",  # Nor did the one before.
    "errors",  # Too many replays are lost for the others to be a fair sample.
    "all rejected",  # The provider has taken none of its probes.
    "all set aside",  # Each of them always fails in some other way.
    "unfunded",  # The budget did not pay for its last round.
    "lately unfunded",  # Nor for one within the last day, as it may every evening.
    "unaccepted",  # An incident was dropped, and nobody has said that today's level is right.
    "too few replays",
]
_BLINDING = ("no reply", "outage", "errors", "all rejected", "all set aside", "unfunded", "unaccepted")


@dataclass(frozen=True)
class WatchStatus:
    stage: Stage
    obstacles: tuple[Obstacle, ...]
    set_aside: int  # Probes.
    findable_drop: float | None  # The smallest drop in a pass rate that would page within a week.
    findable_within: float | None  # Seconds.


def statuses_of(watches: Sequence[PooledWatch], threshold: float, outage: Outage) -> dict[int, WatchStatus]:
    return {watch.id: _status(watch, threshold, outage) for watch in watches}


def _status(watch: PooledWatch, threshold: float, outage: Outage) -> WatchStatus:
    coverage = _coverage(watch)
    thin = _stays_thin(watch, coverage, threshold)
    obstacles = _obstacles(watch, outage, thin)
    blind = any(obstacle in _BLINDING for obstacle in obstacles)
    drop, within = (None, None) if blind else _findable(coverage, threshold, watch.settings)
    applies: dict[Stage, bool] = {
        "incident": watch.state.announced is not None,
        "blind": blind,
        "suspect": watch.phase is not Phase.CALM,
        "thin": thin,
        "warming up": watch.warming or drop is None,
        "steady": True,
    }
    stage = next(stage for stage in applies if applies[stage])
    return WatchStatus(stage, obstacles, sum(memory.set_aside for memory in watch.memories), drop, within)


def _findable(
    coverage: Coverage, threshold: float, settings: Settings
) -> tuple[float, float] | tuple[None, None]:
    """A drop that a young baseline can only just show has a wild delay, so a firmer figure comes first."""
    now = {drop: wait for drop in DROPS if (wait := delay(coverage, drop, threshold, settings)) < math.inf}
    settled = coverage.settled(settings)
    firm = (drop for drop in now if now[drop] < FIRM * delay(settled, drop, threshold, settings))
    drop = next(firm, max(now, default=None))
    return (None, None) if drop is None else (drop, now[drop])


def _obstacles(watch: PooledWatch, outage: Outage, thin: bool) -> tuple[Obstacle, ...]:
    state, settings = watch.state, watch.settings
    if not (watch.share.per_cycle and watch.probes):
        return ()
    cycle, cap = state.unfunded or (0, None)
    unfunded = cap == settings.daily_cap and cycle > state.last_reply
    lately = cap == settings.daily_cap and watch.cycle - cycle < LATELY_UNFUNDED * settings.cycles_per_day
    aside = [memory for memory in watch.memories if memory.set_aside]
    # A probe that has only just joined, and has yet to be answered, is no sign of life.
    all_aside = bool(aside) and not any(memory.accepted and not memory.set_aside for memory in watch.memories)
    rejected = any(memory.rejections for memory in aside)
    found: dict[Obstacle, bool] = {
        "no reply": bool(outage.rounds) and not outage.is_certain,
        "outage": outage.is_certain,
        "errors": state.lost.too_many,
        "all rejected": all_aside and rejected,
        "all set aside": all_aside and not rejected,
        "unfunded": unfunded,
        "lately unfunded": lately and not unfunded,
        "unaccepted": state.unaccepted,
        "too few replays": thin,
    }
    return tuple(obstacle for obstacle, present in found.items() if present)


def _stays_thin(watch: PooledWatch, coverage: Coverage, threshold: float) -> bool:
    """Whether its replays are too few to warm it up in time, or could not find the largest drop even then."""
    daily = coverage.replays_per_day * (THIN_MARGIN if watch.view.was_thin else 1)
    settled = replace(coverage, replays_per_day=daily, logged_per_day=0).settled(watch.settings)
    slow_start = watch.warming and coverage.baseline > settled.baseline
    return bool(daily) and (slow_start or delay(settled, DROPS[-1], threshold, watch.settings) == math.inf)


def _coverage(watch: PooledWatch) -> Coverage:
    usable = [memory for memory in watch.memories if not memory.set_aside]
    seen = merged(memory.baseline for memory in usable)
    for memory in usable:
        for _, values in memory.pending[-WARM_REPLIES:]:
            count(seen, values)
    return Coverage(
        replays_per_day=watch.replays_per_day if usable else 0,
        baseline=sum(max(memory.depth, WARM_REPLIES) for memory in usable),
        logged_per_day=watch.share.sampled_per_day if watch.view.live.has_replies else 0,
        pass_rate=math.prod(seen[metric].mean for metric in PASS_RATES if metric in seen),
    )
