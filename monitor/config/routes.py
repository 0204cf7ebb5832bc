"""Settings for single routes."""

from fnmatch import fnmatchcase
from typing import Any

from pydantic import Field, PositiveFloat

from monitor.config.base import LocalPath, Names, Section
from monitor.config.slack import Mentions


class WatchedSuite(Section):
    models: Names = Field(min_length=1)
    file: LocalPath | None = None  # Without one, the behaviour suite that ships with driftpanel.
    every_wording: bool = False


class RouteConfig(Section):
    priority: PositiveFloat = 1  # Multiplies the route's share of the budget.
    checks: dict[str, Any] = Field(default_factory=dict)  # Checks to add, override or mute.
    pinned_log: LocalPath | None = Field(None, alias="pinned")  # Its requests stay in the panel for good.
    suite: WatchedSuite | None = None  # Written probes, which stay likewise.
    numbers_only: bool = False  # Score the logs, but store and send no text.
    replay_files: bool = False  # Store and send inline images and files, which cannot be redacted.
    channel: str | None = None
    mention: Mentions = ()

    @property
    def pinned(self) -> bool:
        """Whether it is watched even with no traffic."""
        return bool(self.pinned_log or self.suite)

    @property
    def muted(self) -> list[str]:
        """Patterns for the names of checks."""
        muted = self.checks.get("mute") or []
        return [muted] if isinstance(muted, str) else list(muted)

    def mutes(self, check: str) -> bool:
        return any(fnmatchcase(check, pattern) for pattern in self.muted)
