"""How a watch stands, and what its own replays could find."""

from dataclasses import dataclass
from typing import Literal

from detectors.policy.member import Member
from detectors.policy.settings import DAY, WARM_REPLIES
from detectors.policy.stored import Stored

Stage = Literal["warming up", "steady", "suspect", "incident", "thin"]
_DROPS = (0.05, 0.1, 0.2, 0.3, 0.5)
_LONGEST_WARM_UP = 30 * DAY
_TYPICAL_VARIANCE = 0.1  # Of one probe's pass or fail.
_HANDICAP = 3.5  # What the best bet on failures is charged for being one of many.


@dataclass
class Status(Stored):
    stage: Stage = "warming up"
    probes: int = 0
    warm_probes: int = 0
    replays_per_day: float = 0
    findable_drop: float | None = None  # The smallest drop in a pass rate that would page within a week.
    findable_within: float | None = None  # Seconds.


def status_of(member: Member, threshold: float) -> Status:
    daily = member.share.per_cycle * member.settings.cycles_per_day if member.watch.probes else 0
    delays = ((drop, _delay(member, drop, daily, threshold)) for drop in _DROPS)
    drop, delay = next(((drop, delay) for drop, delay in delays if delay), (None, None))
    warm = sum(memory.warm for memory in member.memories)
    return Status(_stage(member, drop), len(member.watch.probes), warm, daily, drop, delay)


def _stage(member: Member, findable: float | None) -> Stage:
    state = member.state
    if state.stated:
        return "incident"
    if state.case:
        return "suspect"
    if not member.share.per_cycle:
        return "thin"
    if member.warming:
        cycles = member.share.panel_size * WARM_REPLIES / member.share.per_cycle
        return "warming up" if cycles * member.settings.every <= _LONGEST_WARM_UP else "thin"
    unanswered = member.cycle - state.last_reply > 3 * member.settings.hold + 3 / member.share.per_cycle
    return "thin" if findable is None or unanswered else "steady"


def _delay(member: Member, drop: float, daily: float, threshold: float) -> float | None:
    """A normal approximation, on failures alone: the wording, the logs and the pool can only be sooner."""
    baseline = sum(max(memory.depth, WARM_REPLIES) for memory in member.memories)
    margin = drop - member.settings.min_rate_drop
    if not daily or margin <= 0:
        return None
    variance = _TYPICAL_VARIANCE + drop / 5
    to_alarm = _replays(2 * variance * (threshold + _HANDICAP) / drop**2, baseline)
    to_confirm = _replays(variance * (3 / margin) ** 2, baseline)
    wait = member.settings.hold * member.settings.every
    delay = (to_alarm + max(to_confirm - 400, 0)) / daily * DAY + wait
    return delay if delay <= 7 * DAY + wait else None


def _replays(needed: float, baseline: float) -> float:
    """How many replays tell as much against this baseline as `needed` would against a perfect one."""
    return needed * baseline / (baseline - needed) if baseline > needed else float("inf")
