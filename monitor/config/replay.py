"""How much is replayed, and when that becomes a page."""

from datetime import timedelta
from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from monitor.config.base import Duration, Names, Section

DAYS_A_MONTH = 31


class BudgetConfig(Section):
    tokens_per_day: PositiveInt = 2_000_000
    usd_per_month: PositiveFloat | None = None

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
    budget: BudgetConfig = Field(default_factory=BudgetConfig)
    panel_size: PositiveInt | None = None
    per_cycle: PositiveInt | None = None
    tripwire: bool = True
    probe_life: Duration = timedelta(days=90)
    max_watches: PositiveInt = 100
    keep_fields: Names = ()  # Request fields that driftpanel does not know, and that have no side effect.


class PagingConfig(Section):
    false_pages_per_year: PositiveFloat = 1
    min_rate_drop: float = Field(0.03, gt=0, lt=1)
    min_answers_drop: float = Field(0.10, gt=0, lt=1)
    min_length_change: float = Field(0.15, gt=0)
    max_latency_rise: PositiveFloat | None = None  # 0.5 pages when replies take half as long again.
    max_cost_rise: PositiveFloat | None = None
