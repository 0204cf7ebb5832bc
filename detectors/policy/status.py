"""How a watch stands, what keeps it from being tested, and what it could find."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from detectors.observation import PASS_RATES
from detectors.policy.delay import DROPS, Coverage, delay
from detectors.policy.member import Member
from detectors.policy.memory import count, merged
from detectors.policy.misses import Outage
from detectors.policy.settings import WARM_REPLIES, Settings

Stage = Literal["warming up", "steady", "suspect", "incident", "thin", "blind"]
Obstacle = Literal[
    "no reply",  # The pool's last round brought none, which may be weather.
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
_FIRM = 1.25  # Times the delay that a deep baseline would give.
_THIN_MARGIN = 0.8  # A thin watch must do with this share of its replays, so that its state does not flap.


@dataclass(frozen=True)
class WatchStatus:
    stage: Stage
    obstacles: tuple[Obstacle, ...]
    set_aside: int  # Probes.
    findable_drop: float | None  # The smallest drop in a pass rate that would page within a week.
    findable_within: float | None  # Seconds.


def status_of(member: Member, threshold: float, outage: Outage) -> WatchStatus:
    coverage, state = _coverage(member), member.state
    drop, within = _findable(coverage, threshold, member.settings)
    thin = _stays_thin(member, coverage, threshold)
    obstacles = _obstacles(member, outage, thin)
    blind = any(obstacle in _BLINDING for obstacle in obstacles)
    stage: Stage = "warming up" if member.warming or drop is None else "steady"
    if state.stated:
        stage = "incident"
    elif blind or state.case or thin:
        stage = "blind" if blind else "suspect" if state.case else "thin"
    aside = sum(memory.set_aside for memory in member.memories)
    return WatchStatus(stage, obstacles, aside, *((None, None) if blind else (drop, within)))


def _findable(
    coverage: Coverage, threshold: float, settings: Settings
) -> tuple[float, float] | tuple[None, None]:
    """A drop that a young baseline can only just show has a wild delay, so a firmer figure comes first."""
    now = {drop: wait for drop in DROPS if (wait := delay(coverage, drop, threshold, settings)) < math.inf}
    firm = (
        drop
        for drop in now
        if now[drop] < _FIRM * delay(coverage.settled(settings), drop, threshold, settings)
    )
    drop = next(firm, max(now, default=None))
    return (None, None) if drop is None else (drop, now[drop])


def _obstacles(member: Member, outage: Outage, thin: bool) -> tuple[Obstacle, ...]:
    state, settings = member.state, member.settings
    if not (member.share.per_cycle and member.watch.probes):
        return ()
    cycle, cap = state.unfunded or (0, None)
    unfunded = cap == settings.daily_cap and cycle > state.last_reply
    lately = cap == settings.daily_cap and member.cycle - cycle < 1.25 * settings.cycles_per_day
    aside = [memory for memory in member.memories if memory.set_aside]
    # A probe that has only just joined, and has yet to be answered, is no sign of life.
    all_aside = bool(aside) and not any(
        memory.accepted and not memory.set_aside for memory in member.memories
    )
    rejected = any(memory.rejections for memory in aside)
    found: dict[Obstacle, bool] = {
        "no reply": bool(outage.rounds) and not outage.is_certain,
        "outage": outage.is_certain,
        "errors": state.misses.too_many,
        "all rejected": all_aside and rejected,
        "all set aside": all_aside and not rejected,
        "unfunded": unfunded,
        "lately unfunded": lately and not unfunded,
        "unaccepted": state.unaccepted,
        "too few replays": thin,
    }
    return tuple(obstacle for obstacle, present in found.items() if present)


def _stays_thin(member: Member, coverage: Coverage, threshold: float) -> bool:
    """Whether its replays are too few to warm it up in time, or could not find the largest drop even then."""
    daily = coverage.replays_per_day * (_THIN_MARGIN if member.watch.was_thin else 1)
    settled = replace(coverage, replays_per_day=daily, logged_per_day=0).settled(member.settings)
    slow_start = member.warming and coverage.baseline > settled.baseline
    return bool(daily) and (slow_start or delay(settled, DROPS[-1], threshold, member.settings) == math.inf)


def _coverage(member: Member) -> Coverage:
    usable = [memory for memory in member.memories if not memory.set_aside]
    seen = merged(memory.baseline for memory in usable)
    for memory in usable:
        for _, values in memory.pending[-WARM_REPLIES:]:
            count(seen, values)
    return Coverage(
        replays_per_day=member.share.per_cycle * member.settings.cycles_per_day if usable else 0,
        baseline=sum(max(memory.depth, WARM_REPLIES) for memory in usable),
        logged_per_day=member.share.sampled_per_day if member.watch.signal.replies else 0,
        pass_rate=math.prod(seen[metric].mean for metric in PASS_RATES if metric in seen),
    )
