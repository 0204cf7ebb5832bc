"""How much is replayed, and when that becomes a page."""

from datetime import timedelta
from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from monitor.config.base import Duration, Names, Section

DAYS_A_MONTH = 31


class BudgetConfig(Section):
    tokens_per_day: PositiveInt = 2_000_000
    """Cap for each UTC day."""
    usd_per_month: PositiveFloat | None = None
    """Or a cap for any 31 days in a row."""

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        return self._not_both("tokens_per_day", "usd_per_month")

    @property
    def in_dollars(self) -> bool:
        return self.usd_per_month is not None

    @property
    def per_day(self) -> float:
        """In the budget's own unit. No month has more than 31 days."""
        return self.tokens_per_day if self.usd_per_month is None else self.usd_per_month / DAYS_A_MONTH


class ReplayConfig(Section):
    every: Duration = timedelta(hours=1)
    """The length of a cycle."""
    budget: BudgetConfig = Field(default_factory=BudgetConfig)
    """A hard cap on the daemon's calls. Give one key."""
    panel_size: PositiveInt | None = None
    """Probes per watch. Default: 5 to 40, by budget."""
    per_cycle: PositiveInt | None = None
    """Normal replays per watch and cycle. Default: by budget."""
    tripwire: bool = True
    """Send tiny calls that show a model change. Uses at most 10% of the budget."""
    probe_life: Duration = timedelta(days=90)
    """Older probes are replaced."""
    max_watches: PositiveInt = 100
    """The busiest come first."""
    keep_fields: Names = ()
    """Unknown request fields to send anyway. They must have no side effects."""


class PagingConfig(Section):
    false_pages_per_year: PositiveFloat = 1
    """Allowed for the whole installation."""
    min_rate_drop: float = Field(0.03, gt=0, lt=1)
    """Smallest drop in a pass rate. 0.03 is 3 points."""
    min_answers_drop: float = Field(0.10, gt=0, lt=1)
    """Smallest drop in answers that stay the same."""
    min_length_change: float = Field(0.15, gt=0)
    """Smallest change in length. 0.15 is 15%."""
    max_latency_rise: PositiveFloat | None = None
    """0.5 pages when replies are 50% slower. Default: never page."""
    max_cost_rise: PositiveFloat | None = None
    """The same for billed output tokens."""
