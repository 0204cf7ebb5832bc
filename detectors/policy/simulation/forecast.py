"""How soon a drop would be paged, and what budget pages it by a given time."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from statistics import median

from detectors.policy.budget import RESERVE, most_daily_replays
from detectors.policy.settings import DAY, WARM_REPLIES, Settings
from detectors.policy.simulation.daemon import INTAKE_EVERY, Daemon
from detectors.policy.simulation.route import Route

HORIZON = 7 * DAY
RUNS = 5
_LONGEST_BASELINE = 14 * DAY
_ENOUGH_BASELINE = 3000  # Replies. More would add little but simulation time.
_LOG_BASELINE = 12  # Intakes.
_LOGGED_PER_INTAKE = 500  # At most, over the routes that are simulated.
_MOST_ROUNDS = 1000  # Cycles that one run may take; shorter ones are lengthened to fit.


def delays(
    routes: Sequence[Route],
    hit: Sequence[int],
    settings: Settings,
    drops: Sequence[float],
    limit: float = HORIZON,
) -> list[float]:
    """For each drop on the routes `hit`, the median seconds to the first page; infinite if past `limit`."""
    times: list[list[float]] = [[] for _ in drops]
    for seed in range(RUNS):
        warm = _warmed(routes, hit, settings, seed)
        for drop, found in zip(drops, times, strict=True):
            outvoted = found.count(math.inf) > RUNS // 2
            found.append(math.inf if outvoted else _delay(deepcopy(warm), hit, drop, limit))
    return [median(found) for found in times]


def cap_for(
    routes: Sequence[Route], hit: Sequence[int], settings: Settings, drop: float, wanted: float
) -> float | None:
    """The smallest daily cap, to within about a quarter, that pages in time. None if no budget does."""

    def suffices(cap: float) -> bool:
        return delays(routes, hit, replace(settings, daily_cap=cap), [drop], wanted)[0] <= wanted

    one_each = sum(route.cost for route in routes) / (1 - RESERVE)
    most = max(most_daily_replays(settings), (settings.per_cycle or 0) * settings.cycles_per_day)
    low, high = one_each, one_each * most
    if not suffices(high):
        return None
    while high > 1.25 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high


def _warmed(routes: Sequence[Route], hit: Sequence[int], settings: Settings, seed: int) -> Daemon:
    every = max(settings.every, HORIZON / _MOST_ROUNDS)
    per_cycle = settings.per_cycle and round(settings.per_cycle * every / settings.every)
    copies = [replace(route, logs_replies=False) for route in routes]
    daemon = Daemon(copies, replace(settings, every=every, per_cycle=per_cycle), seed, only=hit)
    needed = WARM_REPLIES * sum(daemon.allocation.shares[watch].panel_size for watch in hit)
    daemon.run(_LONGEST_BASELINE, until=lambda: daemon.replays >= max(needed, _ENOUGH_BASELINE))
    for copy, route in zip(copies, routes, strict=True):
        copy.logs_replies = route.logs_replies
    daemon.most_per_watch = max(_LOGGED_PER_INTAKE // len(hit), daemon.most_per_watch)
    # The last part of an hour varies, so that the drop does not always come just before a cycle.
    daemon.intake_every = min(every, DAY / 24)
    daemon.run((_LOG_BASELINE + (seed + 0.5) / RUNS) * daemon.intake_every)
    daemon.intake_every = INTAKE_EVERY
    daemon.run(1)
    return daemon


def _delay(daemon: Daemon, hit: Sequence[int], drop: float, limit: float) -> float:
    start, earlier = daemon.now, len(daemon.pages)
    for watch in hit:
        daemon.routes[watch].drop = drop
    while (waited := daemon.now - start) < limit:
        # Intakes thin out as the wait grows, which is quicker to simulate and errs on the slow side.
        daemon.intake_every = max(INTAKE_EVERY, waited / 6)
        daemon.run(min(daemon.intake_every, limit - waited) + 1e-3, until=lambda: daemon.pages[earlier:])
        if pages := daemon.pages[earlier:]:
            return pages[0][0] - start
    return math.inf
