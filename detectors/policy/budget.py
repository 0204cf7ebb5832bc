"""Turns the daily cap into each watch's panel size and replay rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from detectors.policy import thresholds
from detectors.policy.settings import Settings


@dataclass(frozen=True, slots=True)
class Demand:
    watch: int
    traffic: float  # Requests a day.
    priority: float
    cost: float  # Of one replay.


@dataclass(frozen=True, slots=True)
class Share:
    panel_size: int
    per_cycle: float  # Replays in a calm cycle.
    cost: float
    sampled_per_day: float = 0  # Logged requests that intake reads.

    @property
    def spending(self) -> float:
        return self.per_cycle * self.cost


@dataclass(frozen=True, slots=True)
class Allocation:
    shares: dict[int, Share]
    threshold: float  # The logarithm of the replays for each false alarm of a sum.

    @property
    def spending(self) -> float:
        """In a calm cycle."""
        return sum(share.spending for share in self.shares.values())


class Funds(NamedTuple):
    left: float  # Of today's cap. Negative once savings have been drawn on.
    saved: float = 0  # What today may take beyond that.


def funds(daily_cap: float, spent_today: float, unspent: Sequence[float]) -> Funds:
    """Under a month's cap, `unspent` is what each of the last `DAYS_KEPT` left, if the daemon ran on it."""
    savings, idle_days = sum(unspent), thresholds.DAYS_KEPT - len(unspent)
    debt = min(savings + idle_days * daily_cap, 0)  # A surge can outlast the savings that paid for it.
    return Funds(daily_cap + debt - spent_today, max(savings, 0) * thresholds.SAVINGS_A_DAY)


def allocate(settings: Settings, demands: Sequence[Demand]) -> Allocation:
    """Share the budget among all the watches of the installation."""
    daily = _daily_replays(settings, demands)
    sampled = min(settings.sampled_per_day / (sum(demand.traffic for demand in demands) or 1), 1)
    shares = {
        demand.watch: Share(
            settings.panel_size or _panel_size(daily[demand.watch]),
            settings.per_cycle or daily[demand.watch] / settings.cycles_per_day,
            demand.cost,
            demand.traffic * sampled,
        )
        for demand in demands
    }
    calm_per_year = sum(share.per_cycle for share in shares.values()) * settings.cycles_per_day * 365
    # Each replay feeds its watch's sums and its pool's.
    looks_per_year = 2 * calm_per_year / (1 - thresholds.RESERVE)
    alarms_per_year = settings.false_pages_per_year * thresholds.ALARMS_PER_PAGE
    return Allocation(shares, math.log(max(looks_per_year / alarms_per_year, thresholds.FEWEST_LOOKS)))


def most_daily_replays(settings: Settings) -> float:
    """The largest panel once a cycle, or hourly. A larger budget is left unspent."""
    return thresholds.LARGEST_PANEL * max(settings.cycles_per_day, 24)


def _daily_replays(settings: Settings, demands: Sequence[Demand]) -> dict[int, float]:
    """Split the spending by weight; what one watch cannot use goes to the others."""
    most = most_daily_replays(settings)
    busiest = max((demand.traffic for demand in demands), default=0) or 1
    # The square root and the floor keep a rare route watched beside a very busy one.
    weights = {
        d.watch: d.priority * max(math.sqrt(d.traffic / busiest), thresholds.LEAST_WEIGHT) for d in demands
    }
    money, weight = settings.daily_cap * (1 - thresholds.RESERVE), sum(weights.values())
    daily = {}
    for demand in sorted(demands, key=lambda d: d.cost / weights[d.watch]):
        offered = money * weights[demand.watch] / weight
        daily[demand.watch] = most if offered >= most * demand.cost else offered / demand.cost
        money -= daily[demand.watch] * demand.cost
        weight -= weights[demand.watch]
    return daily


def _panel_size(daily_replays: float) -> int:
    """A probe is replayed hourly where the budget allows. A small one buys few probes with deep histories."""
    size = max(daily_replays / 24, min(daily_replays / 2, 10))
    return min(max(round(size), thresholds.SMALLEST_PANEL), thresholds.LARGEST_PANEL)
