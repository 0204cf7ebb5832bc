"""How many replays each watch gets in a round, and which probes they are."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from detectors.policy.budget import RESERVE, Allocation
from detectors.policy.inputs import ProbeView
from detectors.policy.member import Member
from detectors.policy.rejections import in_doubt
from detectors.policy.settings import DAY, WARM_REPLIES, Settings

SURGE_ROUNDS_PER_CYCLE = 12
_HUNCH = 3.0  # Sums this high are worth a closer look, but are no alarm yet.
_FOR_HUNCHES = RESERVE / 2 / (1 - RESERVE)  # Beside each calm replay: half of the reserve.
_SURGE_FACTOR = 4
SURGE_BATCH = 30  # The least that a pool sends in a round of confirmation.
_CYCLES_AHEAD = 20  # Back-to-back cycles shrink so that what is left of the cap pays for this many more.
_SMALLEST_CYCLE = 5
_SLOWEST_PACE = 0.1
_RETRY_EVERY = 6  # Holds between two tries of a watch's probes that were set aside.


class Want(NamedTuple):
    """Replays that one watch asks for, and the share of the daily cap that must be left after them."""

    floor: float
    replays: int


def affordable_pace(allocation: Allocation, settings: Settings, now: float, left: float) -> float:
    """After a warm-up or a surge, calm replays slow down, so that they need not stop before midnight."""
    if settings.per_cycle or not settings.paced:
        return 1
    cycles_left = (DAY - now % DAY) / settings.every
    needed = cycles_left * allocation.spending
    spare = left - settings.daily_cap * RESERVE * 0.6  # They stop at half of the reserve, so aim above it.
    return min(max(spare / needed, _SLOWEST_PACE), 1) if needed else 1


def plan(
    members: Sequence[Member], elapsed: float, pool_peak: float, left: float
) -> tuple[list[tuple[Member, ProbeView]], set[Member]]:
    """The round's replays in send order: the most urgent first, and the watches taking turns.

    Also the watches that were due some and could be given none.
    """
    confirming = [member for member in members if is_confirming(member)]
    slots: list[tuple[float, float, int, ProbeView]] = []
    for place, member in enumerate(members):
        if wants := _wants(member, elapsed, pool_peak, confirming):
            turns = _turns(member)
            for floor, replays in wants:
                slots += [(floor, n, place, probe) for n, probe in enumerate(islice(turns, replays))]
            slots += [(RESERVE / 2, math.inf, place, probe) for probe in _retry(member)]
    planned, due = [], set()
    for floor, _, place, probe in sorted(slots, key=lambda slot: slot[:3]):
        member = members[place]
        if not probe.cost or left - probe.cost >= floor * member.settings.daily_cap * member.settings.paced:
            left -= probe.cost
            planned.append((member, probe))
        elif floor < RESERVE:
            due.add(member)
    return planned, due - {member for member, _ in planned}


def is_confirming(member: Member) -> bool:
    case = member.state.case
    if case is None or member.cycle < case.ready or member.exhausted(case):
        return False
    return case.cause is None or (case.cause != "upstream" and case.reproduced is None)


def wants_haste(member: Member, pool_peak: float) -> bool:
    """Whether the watch has a use for another round before the next cycle."""
    if is_confirming(member):
        return True
    if _is_warming_up(member):
        return _warm_up_room(member) >= 1
    return _has_hunch(member, pool_peak) and _hunch_room(member) >= 1


def _wants(member: Member, elapsed: float, pool_peak: float, confirming: list[Member]) -> list[Want]:
    if not member.watch.probes or not member.share.per_cycle:
        return []
    calm = _calm(member, elapsed)
    if member in confirming:
        # A question about one route must not use up what a whole deployment may need tonight.
        floor = 0 if len(confirming) >= 3 else RESERVE / 6
        return [Want(floor, max(_surge(member), math.ceil(SURGE_BATCH / len(confirming)), 3, calm))]
    extra = 0
    if _is_warming_up(member):
        extra = _warm_up(member, calm)
    elif _has_hunch(member, pool_peak):
        extra = int(min(max(_surge(member) - calm, 5), _hunch_room(member)))
        member.state.surged += extra
        member.state.burst = max(member.state.burst - extra, 0)
    return [want for want in (Want(RESERVE / 2, calm), Want(RESERVE, extra)) if want.replays]


def _calm(member: Member, elapsed: float) -> int:
    state, rate = member.state, member.share.per_cycle
    if not member.settings.paced:
        return _whole_cycle(member)
    state.surged = max(state.surged - elapsed * rate * _FOR_HUNCHES, 0)
    state.credit += elapsed * rate
    if state.credit < 0 and not member.warming:
        state.credit = 0  # The cap has covered what the warm-up borrowed.
    due = max(int(state.credit + 1e-9), 0)
    state.credit -= due
    return due


def _whole_cycle(member: Member) -> int:
    """Back to back, no clock spreads the spending, so it tapers and leaves enough to confirm a change."""
    if member.settings.per_cycle:
        return member.settings.per_cycle
    probes = len(member.watch.probes)
    affordable = max(probes * member.runway / _CYCLES_AHEAD, _SMALLEST_CYCLE)
    return round(min(max(probes, member.share.per_cycle), affordable))


def _surge(member: Member) -> int:
    if member.settings.paced:
        return math.ceil(member.share.per_cycle / 2)
    return _SURGE_FACTOR * _whole_cycle(member)


def _is_warming_up(member: Member) -> bool:
    return member.state.case is None and any(map(_wants_warming, member.watch.probes)) and member.warming


def _warm_up(member: Member, calm: int) -> int:
    cold = sum(map(_wants_warming, member.watch.probes))
    if not member.settings.paced:
        return 0 if member.settings.per_cycle else min(cold, calm)
    extra = int(min(max(cold - calm, 0), _warm_up_room(member)))
    member.state.credit -= extra
    return extra


def _warm_up_room(member: Member) -> float:
    """A warm-up may run a day ahead of its pace."""
    return max(member.state.credit + member.share.per_cycle * member.settings.cycles_per_day, 0)


def _wants_warming(probe: ProbeView) -> bool:
    return not probe.memory.warm and probe.memory.accepted < 2 * WARM_REPLIES and not probe.memory.set_aside


def _has_hunch(member: Member, pool_peak: float) -> bool:
    state = member.state
    if state.rejections and in_doubt(member):
        return True
    if state.case:
        return state.case.mending_since is not None
    return state.burst > 0 or pool_peak > _HUNCH or state.peak > _HUNCH


def hunch_allowance(replays_per_day: float) -> float:
    """The replays that a watch may save up for hunches: three days' worth."""
    return max(3 * replays_per_day * _FOR_HUNCHES, SURGE_BATCH)


def _hunch_room(member: Member) -> float:
    if not member.settings.paced:
        return math.inf
    return hunch_allowance(member.share.per_cycle * member.settings.cycles_per_day) - member.state.surged


def _in_turn(member: Member) -> list[ProbeView]:
    probes = (member.witnesses if member.state.case else None) or member.watch.probes
    return sorted(probes, key=lambda probe: (probe.memory.turn, probe.id))


def _retry(member: Member) -> list[ProbeView]:
    """One of the probes that were set aside: now and then, or in each round if there are no others."""
    probes = _in_turn(member)
    aside = [probe for probe in probes if probe.memory.set_aside]
    pause = _RETRY_EVERY * member.settings.hold
    return aside[:1] if aside == probes or (aside and member.state.may("retry", member.cycle, pause)) else []


def _turns(member: Member) -> Iterator[ProbeView]:
    """Probes in a fixed rotation. Cold ones get every other turn, and every turn in a warm-up."""
    case = member.state.case
    waiting = [probe for probe in _in_turn(member) if not probe.memory.set_aside]
    cold = [] if case else [probe for probe in waiting if _wants_warming(probe)]
    warming = (
        probe for lap in range(WARM_REPLIES) for probe in cold if probe.memory.depth + lap < WARM_REPLIES
    )
    rotation = cycle([probe for probe in waiting if probe not in cold] or waiting)
    turn, all_turns = member.state.sent, bool(cold) and member.warming
    while waiting:
        turn += 1
        yield (next(warming, None) if turn % 2 or all_turns else None) or next(rotation)
