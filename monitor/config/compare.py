"""How much one run of `compare` may send, and what it lets pass."""

from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from monitor.config.base import Section


class CompareConfig(Section):
    probes: int = Field(50, ge=5)
    """Most probes per route. At least 5."""
    repeats: int = Field(6, ge=1, le=100)
    """Most replays per probe and model. Up to 100."""
    max_tokens: PositiveInt = 2_000_000
    """Spending cap."""
    max_usd: PositiveFloat | None = None
    """Cap in dollars instead."""
    allow_changed_answers: bool = False
    """Changed answers pass, unless they differ from `expected`."""
    allow_changed_shape: bool = False
    """Changed reply shapes pass."""

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        return self._not_both("max_tokens", "max_usd")

    @property
    def in_dollars(self) -> bool:
        return self.max_usd is not None

    @property
    def cap(self) -> float:
        return self.max_usd or self.max_tokens
