"""What the user can set, and the spans in cycles that follow from it."""

import math
from dataclasses import dataclass

HOUR = 3600.0
DAY = 24 * HOUR


@dataclass(frozen=True, slots=True)
class Settings:
    daily_cap: float = 2_000_000  # In any unit; the costs of replays are in the same one.
    carries_over: bool = False  # The cap is a month's, so what one day leaves may be spent on a later one.
    every: float = HOUR
    panel_size: int | None = None
    per_cycle: int | None = None
    probe_life: float = 90 * DAY
    false_pages_per_year: float = 1
    min_rate_drop: float = 0.03
    min_answers_drop: float = 0.10
    min_length_change: float = 0.15
    max_latency_rise: float | None = None
    max_cost_rise: float | None = None
    sampled_per_day: float = 2000 * 720  # Log records that intake can read.
    paced: bool = True  # If not, each round is one cycle, and the budget is only a cap.

    @property
    def cycles_per_day(self) -> float:
        return DAY / self.every

    @property
    def hold(self) -> int:
        """Cycles from an alarm to the replays that may confirm it: an hour's worth, so a bad hour passes.

        Nobody runs cycles of under five minutes but to try things out, and then one cycle will do.
        """
        return math.ceil(HOUR / self.every) if self.every >= 300 else 1

    @property
    def day(self) -> float:
        """In cycles, and at least one."""
        return max(self.cycles_per_day, 1)

    @property
    def week(self) -> float:
        return 7 * self.day
