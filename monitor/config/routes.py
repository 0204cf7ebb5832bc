"""Settings for single routes."""

from typing import Any

from pydantic import Field, PositiveFloat

from detectors.names import is_named
from monitor.config.base import LocalPath, Names, Section
from monitor.config.slack import Mentions


class WatchedSuite(Section):
    models: Names = Field(min_length=1)
    """The models to watch."""
    file: LocalPath | None = None
    """Your own suite. Default: the built-in one."""
    every_wording: bool = False
    """Send all three wordings of each probe."""


class RouteConfig(Section):
    priority: PositiveFloat = 1
    """Multiplies its share of the budget."""
    checks: dict[str, Any] = Field(default_factory=dict)
    """Checks to `add`, `override` or `mute`."""
    pinned_log: LocalPath | None = Field(None, alias="pinned")
    """A log whose requests stay in the panel. Needs the exact route name."""
    suite: WatchedSuite | None = None
    """Written probes to watch as this route."""
    numbers_only: bool = False
    """Score the logs, but store and send no text."""
    replay_files: bool = False
    """Store and send inline images and files, which cannot be redacted."""
    channel: str | None = None
    """Its Slack channel."""
    mention: Mentions = ()
    """Replaces `alerts.slack.mention`."""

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
        return is_named(check, self.muted)
