"""What a model's tokens cost."""

from typing import Annotated

from pydantic import Field, PositiveInt

from monitor.config.base import Section
from monitor.providers.answer import Usage

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

SURCHARGED_TIERS = {"priority": 2.5, "fast": 2.5, "ultrafast": 6.0}  # The most that any listed model adds.
_REGIONAL = 1.1


class Price(Section):
    """Dollars for a million tokens. What is left out has the usual surcharge, and no discount."""

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None
    cache_write_1h: Amount | None = None
    per_request: Amount = 0  # Dollars.
    long_context: dict[PositiveInt, Amount] = Field(default={200_000: 2})  # Factors, above so much input.
    service_tiers: dict[str, Amount] = Field(default_factory=dict)  # Factors.

    def cost(self, usage: Usage) -> float:
        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        for_an_hour = usage.cache_write_1h_tokens
        millionths = (
            (usage.input_tokens - read - written) * self.input
            + read * self._rate(self.cache_read, 1)
            + (written - for_an_hour) * self._rate(self.cache_write, 1.25)
            + for_an_hour * self._rate(self.cache_write_1h, 2)
            + usage.output_tokens * self.output
        )
        return millionths / 1e6 * self._factor(usage) + self.per_request

    def _rate(self, stated: float | None, times_input: float) -> float:
        return self.input * times_input if stated is None else stated

    def _factor(self, usage: Usage) -> float:
        passed = max((start for start in self.long_context if usage.input_tokens > start), default=0)
        tier = (SURCHARGED_TIERS | self.service_tiers).get(usage.tier or "", 1)
        return self.long_context.get(passed, 1) * tier * (_REGIONAL if usage.regional else 1)
