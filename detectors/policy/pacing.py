"""Which probes a round replays, in what order, and how soon the next round comes."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from detectors.policy import thresholds
from detectors.policy.budget import Funds
from detectors.policy.case import Phase
from detectors.policy.inputs import ProbeView
from detectors.policy.schedule import Schedule, warm_up_room
from detectors.policy.settings import Settings
from detectors.policy.state import Outage
from detectors.policy.thresholds import FLOOR_CALM, FLOOR_EXTRA, RESERVE, WARM_REPLIES
from detectors.policy.watch import PooledWatch

Planned = list[tuple[PooledWatch, ProbeView]]


class Want(NamedTuple):
    """Replays that one watch asks for, and the share of the daily cap that must be left after them."""

    floor: float
    replays: int


def plan(
    watches: Sequence[PooledWatch], schedule: Schedule, pool_peak: float, funds: Funds
) -> tuple[Planned, set[PooledWatch]]:
    """The round's replays in send order: the most urgent first, and the watches taking turns.

    Also the watches that were due some and could be given none.
    """
    confirming = _parts_of_surge([watch for watch in watches if _wants_confirmation(watch)])
    slots: list[tuple[float, float, int, ProbeView]] = []
    for place, watch in enumerate(watches):
        if wants := _wants(watch, schedule, pool_peak, confirming):
            turns = _most_telling(watch) if watch in confirming else _turns(watch)
            for floor, replays in wants:
                slots += [(floor, n, place, probe) for n, probe in enumerate(islice(turns, replays))]
            slots += [(FLOOR_CALM, math.inf, place, probe) for probe in _retry(watch)]
    planned, due, left = [], set(), funds.left
    for floor, _, place, probe in sorted(slots, key=lambda slot: slot[:3]):
        watch = watches[place]
        if not probe.cost or left - probe.cost >= _kept(floor, funds.saved, watch.settings):
            left -= probe.cost
            planned.append((watch, probe))
        elif floor < FLOOR_EXTRA:
            due.add(watch)
    return planned, due - {watch for watch, _ in planned}


def _kept(floor: float, saved: float, settings: Settings) -> float:
    """What must be left of today's cap. Savings are for confirmation, and for the slow pace after it."""
    kept = floor * settings.daily_cap if settings.paced else 0
    if floor < FLOOR_CALM:
        return kept - max(saved - RESERVE * settings.daily_cap, 0)
    slows_down = settings.paced and not settings.per_cycle
    return kept - saved if floor == FLOOR_CALM and slows_down else kept


def after_failures(planned: Planned, outage: Outage, loss_limit: float) -> Planned:
    """What is known to be failing waits until its losses are earned back. An outage needs a trial first."""
    if loss_limit <= 0:
        planned = [pair for pair in planned if not (outage.is_certain or pair[0].state.lost.too_many)]
    if outage.rounds and planned:
        longest_unsent = min(planned, key=lambda pair: (pair[1].memory.set_aside, pair[1].memory.turn))
        planned.insert(0, planned.pop(planned.index(longest_unsent)))
    return planned


def wants_early_round(watch: PooledWatch, schedule: Schedule, pool_peak: float) -> bool:
    """Whether the watch has a use for another round before the next cycle."""
    if _wants_confirmation(watch):
        return True
    if _wants_warm_up(watch):
        return warm_up_room(watch) >= 1
    return _wants_short_surge(watch, pool_peak) and schedule.short_surge_room(watch) >= 1


def cycles_to_wait(watches: Sequence[PooledWatch], surging: bool) -> float:
    # A hair more than a hold, so that rounding does not cost another round.
    holds = [watch.case.ready - watch.cycle + 1e-4 for watch in watches if watch.phase is Phase.HELD]
    return min([1 / thresholds.SURGE_ROUNDS_PER_CYCLE if surging else 1, *holds])


def _wants(
    watch: PooledWatch, schedule: Schedule, pool_peak: float, confirming: dict[PooledWatch, int]
) -> list[Want]:
    if not watch.probes or not watch.share.per_cycle:
        return []
    calm = schedule.calm(watch)
    if watch in confirming:
        floor = 0 if len(confirming) >= thresholds.SEVERAL_ROUTES else thresholds.FLOOR_CONFIRMING
        return [Want(floor, max(schedule.surge(watch), confirming[watch], calm))]
    extra = 0
    if _wants_warm_up(watch):
        extra = schedule.warm_up(watch, sum(map(_is_cold, watch.probes)), calm)
    elif _wants_short_surge(watch, pool_peak):
        wanted = max(schedule.surge(watch) - calm, thresholds.SMALLEST_SURGE)
        extra = int(min(wanted, schedule.short_surge_room(watch)))
        watch.state.surged += extra
        watch.state.short_surge = max(watch.state.short_surge - extra, 0)
    return [want for want in (Want(FLOOR_CALM, calm), Want(FLOOR_EXTRA, extra)) if want.replays]


def _parts_of_surge(watches: Sequence[PooledWatch]) -> dict[PooledWatch, int]:
    """Each watch's replays in one round of confirmation."""
    batch = max(thresholds.SURGE_BATCH, thresholds.SMALLEST_PART * len(watches))
    worths = {watch: sum(map(_worth, watch.baseline_probes)) or 1e-9 for watch in watches}
    return {watch: max(round(batch * worth / sum(worths.values())), 1) for watch, worth in worths.items()}


def _worth(probe: ProbeView) -> float:
    """For a fixed sum of money, the error is least if probes are sent in these proportions.

    How a probe has scored has no say, since a lucky baseline would then be chosen, and look like a drop.
    """
    return max(min(probe.memory.depth, WARM_REPLIES), 1) / math.sqrt(probe.cost or 1)


def _most_telling(watch: PooledWatch) -> Iterator[ProbeView]:
    """Next comes the probe that is furthest behind its worth."""
    sent = {probe: probe.memory.tries_in_case for probe in _in_turn(watch) if not probe.memory.set_aside}
    worths = {probe: _worth(probe) for probe in sent}
    while sent:
        probe = min(sent, key=lambda probe: (sent[probe] + 1) / worths[probe])
        sent[probe] += 1
        yield probe


def _wants_confirmation(watch: PooledWatch) -> bool:
    phase = watch.phase
    untried = phase is Phase.CONFIRMING or (phase is Phase.LIVE_INCIDENT and watch.case.reproduced is None)
    return untried and not watch.surge_is_over


def _wants_warm_up(watch: PooledWatch) -> bool:
    return watch.phase is Phase.CALM and any(map(_is_cold, watch.probes)) and watch.warming


def _wants_short_surge(watch: PooledWatch, pool_peak: float) -> bool:
    phase = watch.phase
    if watch.rejections_in_doubt or phase is Phase.RECOVERING:
        return True
    raised = max(pool_peak, watch.state.peak) > thresholds.RAISED_SUMS
    return phase is Phase.CALM and (raised or watch.state.short_surge > 0)


def _is_cold(probe: ProbeView) -> bool:
    return not probe.memory.warm and probe.memory.accepted < 2 * WARM_REPLIES and not probe.memory.set_aside


def _in_turn(watch: PooledWatch) -> list[ProbeView]:
    probes = watch.probes if watch.phase is Phase.CALM else watch.baseline_probes or watch.probes
    return sorted(probes, key=lambda probe: (probe.memory.turn, probe.id))


def _retry(watch: PooledWatch) -> list[ProbeView]:
    """One of the probes that were set aside: now and then, or in each round if there are no others."""
    probes = _in_turn(watch)
    aside = [probe for probe in probes if probe.memory.set_aside]
    pause = thresholds.RETRY_HOLDS * watch.settings.hold
    return aside[:1] if aside == probes or (aside and watch.once_in(pause, "retry")) else []


def _turns(watch: PooledWatch) -> Iterator[ProbeView]:
    """Probes in a fixed rotation. Cold ones get every other turn, and every turn in a warm-up."""
    waiting = [probe for probe in _in_turn(watch) if not probe.memory.set_aside]
    cold = list(filter(_is_cold, waiting)) if watch.phase is Phase.CALM else []
    warming = (
        probe for lap in range(WARM_REPLIES) for probe in cold if probe.memory.depth + lap < WARM_REPLIES
    )
    rotation = cycle([probe for probe in waiting if probe not in cold] or waiting)
    turn, all_turns = watch.state.sent, bool(cold) and watch.warming
    while waiting:
        turn += 1
        yield (next(warming, None) if turn % 2 or all_turns else None) or next(rotation)
