"""The plain values that Slack, the terminal and the HTML pages share. A metric's move is a `Change`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from detectors.findings import Change


@dataclass(frozen=True)
class Spread:
    low: float  # The tenth percentile,
    median: float
    high: float  # and the ninetieth.


@dataclass(frozen=True)
class ExampleReplies:
    """Two redacted replies to one prompt."""

    route: str
    prompt: str
    before: str | None  # None where there is no earlier reply to show.
    after: str


@dataclass(frozen=True)
class FailureCause:
    """The share of replies that failed for one reason, before a change and after it."""

    name: str
    before: float
    after: float


@dataclass(frozen=True)
class IncidentSummary:
    id: int
    watch_id: int
    route: str
    endpoint: str
    model: str
    cause: str
    changes: Sequence[Change]
    onset: datetime
    opened_at: datetime
    updated_at: datetime
    severity: str = "regression"
    state: str = "open"
    evidence: Sequence[str] = ()
    host: str | None = None
    reproduced: bool | None = None
    worse: bool = False
    quiet: bool = False  # The route has no traffic any more, so nothing is known of it.
    muted_until: datetime | None = None
    closed_at: datetime | None = None
    handled_by: str | None = None
    reason: str | None = None  # Why it was dropped.

    @property
    def waiting(self) -> bool:
        """Nobody has dealt with it yet."""
        return self.state == "open" and not self.quiet and not self.muted_until

    @property
    def worst_first(self) -> list[Change]:
        return sorted(self.changes, key=weight, reverse=True)


@dataclass(frozen=True)
class PageSummary:
    """All that is known about a page, now."""

    incidents: Sequence[IncidentSummary]  # The one to lead with comes first.
    now: datetime
    config_path: str
    failures: Sequence[FailureCause] = ()
    requests_per_day: float = 0
    traffic_share: float = 0
    suspects: Sequence[str] = ()  # Other routes on the deployment that are still being confirmed.
    example: ExampleReplies | None = None
    link: str | None = None
    mentions: Sequence[str] = ()
    drill: bool = False

    @property
    def lead(self) -> IncidentSummary:
        return self.incidents[0]


def weight(change: Change) -> float:
    """For ranking only: a broken answer matters more than a longer or a reworded one."""
    moved = abs(change.move)
    if change.metric == "length":
        return moved / max(change.before, change.after, 1) / 4
    return moved / 4 if change.metric in ("choice", "wording") else moved
