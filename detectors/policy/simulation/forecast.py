"""How soon the policy pages a drop, found by running it."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from statistics import fmean, median
from typing import NamedTuple

from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.settings import DAY, Settings
from detectors.policy.simulation.daemon import INTAKE_EVERY, SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute
from detectors.policy.thresholds import WARM_REPLIES
from detectors.policy.time_to_page import HORIZON, SETTLED_DAYS

RUNS = 5
_CLOSE = 1.3  # The ratio within which two delays count as the same.
_ENOUGH_BASELINE = 3000  # Replies. More would add little but simulation time.
_LOG_BASELINE = 12  # Intakes.
_LOGGED_PER_INTAKE = 500  # At most, over the routes that are simulated.
_MOST_ROUNDS = 1000  # Cycles that one run may take; shorter ones are lengthened to fit.


class Drop(NamedTuple):
    size: float
    trips_after: float = math.inf  # Seconds, if the tripwire sees the change too.


class Forecast:
    """For drops on the routes `hit`."""

    def __init__(self, routes: Sequence[SimulatedRoute], hit: Sequence[int], settings: Settings) -> None:
        self._hit = hit
        self._daemons = [_warmed(routes, hit, settings, seed) for seed in range(RUNS)]

    def delay(self, drop: Drop, limit: float = HORIZON) -> float:
        """The median seconds to the first page; infinite if past `limit`."""
        times: list[float] = []
        for daemon in self._daemons:
            times.append(_delay(deepcopy(daemon), self._hit, drop, limit))
            # The median lies within any majority, so one that agrees makes the other runs needless.
            majorities = zip(ranked := sorted(times), ranked[RUNS // 2 :], strict=False)
            if close := next((pair for pair in majorities if pair[1] <= _CLOSE * pair[0]), None):
                return fmean(close)
        return median(times)


def _warmed(
    routes: Sequence[SimulatedRoute], hit: Sequence[int], settings: Settings, seed: int
) -> SimulatedDaemon:
    every = max(settings.every, HORIZON / _MOST_ROUNDS)
    per_cycle = settings.per_cycle and round(settings.per_cycle * every / settings.every)
    copies = [replace(route, logs_replies=False) for route in routes]
    daemon = SimulatedDaemon(copies, replace(settings, every=every, per_cycle=per_cycle), seed, only=hit)
    needed = WARM_REPLIES * sum(daemon.allocation.shares[watch].panel_size for watch in hit)
    daemon.run(SETTLED_DAYS * DAY, until=lambda: daemon.replays >= max(needed, _ENOUGH_BASELINE))
    for copy, route in zip(copies, routes, strict=True):
        copy.logs_replies = route.logs_replies
    daemon.most_per_watch = max(_LOGGED_PER_INTAKE // len(hit), daemon.most_per_watch)
    # The last part of an hour varies, so that the drop does not always come just before a cycle.
    daemon.intake_every = min(every, DAY / 24)
    daemon.run((_LOG_BASELINE + (seed + 0.5) / RUNS) * daemon.intake_every)
    daemon.intake_every = INTAKE_EVERY
    daemon.run(1)
    return daemon


def _delay(daemon: SimulatedDaemon, hit: Sequence[int], drop: Drop, limit: float) -> float:
    start = daemon.now
    for watch in hit:
        daemon.routes[watch].drop = drop.size
    if drop.trips_after < limit:
        time, page = daemon.next_page(drop.trips_after)
        if page:
            return time - start
        trip = Change(Metric.TRIPWIRE, start, 0, 1, (1, 1), 1, 1, "tripwire")
        daemon.trip(daemon.routes[hit[0]].deployment, trip)
    while (waited := daemon.now - start) < limit:
        # Intakes thin out as the wait grows, which is quicker to simulate and errs on the slow side.
        daemon.intake_every = max(INTAKE_EVERY, waited / 6)
        time, page = daemon.next_page(min(daemon.intake_every, limit - waited) + 1e-3)
        if page:
            return time - start
    return math.inf
