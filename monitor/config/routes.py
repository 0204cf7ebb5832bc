"""Settings for single routes."""

from typing import Any

from pydantic import Field, PositiveFloat

from monitor.config.base import LocalPath, Section
from monitor.config.slack import Mentions


class Route(Section):
    priority: PositiveFloat = 1  # Multiplies the route's share of the budget.
    checks: dict[str, Any] = Field(default_factory=dict)  # Checks to add, override or mute.
    pinned: LocalPath | None = None  # A log file whose requests stay in the panel for good.
    numbers_only: bool = False  # Score the logs, but store and send no text.
    channel: str | None = None
    mention: Mentions = ()
