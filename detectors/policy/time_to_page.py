"""How soon a fall in one watch's pass rate would page. `status`, `plan` and the reports all quote this.

It is a normal approximation of the policy. benchmarks/estimates.py holds it against the simulated policy.
"""

import math
from dataclasses import dataclass, replace

from detectors.policy import thresholds
from detectors.policy.schedule import short_surge_allowance
from detectors.policy.settings import DAY, Settings
from detectors.policy.thresholds import SURGE_REPLIES

HORIZON = 7 * DAY
DROPS = (0.05, 0.1, 0.2, 0.3, 0.5)
SETTLED_DAYS = 14  # Of calm replays, after which a deeper baseline adds little.
_WITHIN_PROBES = 0.75  # The share of the variance that pairing leaves.
_CLEAR = 4.5  # Standard errors at which replays usually bear out a drop in the logs.


@dataclass(frozen=True)
class Coverage:
    """What a watch has to find a drop with."""

    replays_per_day: float
    logged_per_day: float  # Logged replies that are scored.
    pass_rate: float
    baseline: float = 0  # Earlier replies of its probes.

    def settled(self, settings: Settings) -> "Coverage":
        days = min(SETTLED_DAYS, settings.probe_life / 2 / DAY)  # A panel that is renewed is half a life old.
        return replace(self, baseline=days * self.replays_per_day)


def delay(
    coverage: Coverage, drop: float, threshold: float, settings: Settings, trips_after: float = math.inf
) -> float:
    """Seconds, by the quicker of the two lanes; infinite if it takes over a week."""
    daily, margin = coverage.replays_per_day, drop - settings.min_rate_drop
    if not daily or margin <= 0:
        return math.inf
    halfway = max(coverage.pass_rate, drop) - drop / 2
    variance = halfway * (1 - halfway)
    per_round = max(daily / settings.cycles_per_day / 2, thresholds.SURGE_BATCH)

    def replays(errors: float, size: float) -> float:
        """How many it takes, against this baseline, for `size` to be so many standard errors."""
        needed, baseline = _WITHIN_PROBES * variance * (errors / size) ** 2, coverage.baseline
        return needed * baseline / (baseline - needed) if baseline > needed else math.inf

    def confirming(count: float) -> float:
        surge = min(count, SURGE_REPLIES) / per_round * settings.every / thresholds.SURGE_ROUNDS_PER_CYCLE
        return surge + max(count - SURGE_REPLIES, 0) / daily * DAY

    to_alarm = replays(math.sqrt(2 * threshold), drop)
    # The first third of the evidence comes at the calm pace. Short surges hurry the rest, while they may.
    calm = max(to_alarm / 3, to_alarm - min(short_surge_allowance(daily), daily))
    wait = settings.every / 2 + calm / daily * DAY + confirming(replays(thresholds.PAST_MINIMUM, margin))
    if replays(thresholds.NOISE, drop) < thresholds.TRIP_REPLIES:  # Else the surge ends too soon.
        wait = min(wait, trips_after + confirming(replays(thresholds.PAST_MINIMUM, margin)))
    # A change in the logs that one surge cannot bear out with room to spare is put down to traffic.
    if coverage.logged_per_day and replays(_CLEAR, drop) < SURGE_REPLIES * 3 / 4:
        logged = 2 * variance * math.log(thresholds.VALUES_PER_FALSE_ALARM) / drop**2
        wait = min(wait, logged / coverage.logged_per_day * DAY + confirming(replays(_CLEAR, drop)))
    return wait + settings.hold * settings.every if wait <= HORIZON else math.inf
