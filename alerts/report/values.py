"""What a report says, as plain values. Rates are shares, amounts are in their units, times are UTC."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from alerts.values import ExampleReplies, IncidentSummary, Spread
from detectors.findings import Change, Level
from detectors.observation import Metric

THIN = 20  # A cell with fewer replies says little.


class Point(NamedTuple):
    at: float  # Seconds since 1970.
    level: Level


@dataclass(frozen=True)
class MetricSummary:
    name: Metric
    level: Level
    last_week: Change | None  # Each compares the same probes at two times.
    baseline: Change | None
    alarming: Sequence[Change]  # Those of the two that are significant, for the worse and large enough.
    replayed: Sequence[Point]
    logged: Sequence[Point]


class Slice(NamedTuple):
    name: str
    replies: int
    share: float  # Of the replies: those that passed or, for a cause, those that had it.


@dataclass(frozen=True)
class Spend:
    replays: int
    errors: int
    input_tokens: float
    output_tokens: float
    usd: float | None  # None if a price is unknown.


class EventSummary(NamedTuple):
    at: datetime
    text: str


@dataclass(frozen=True)
class WatchSummary:
    id: int
    route: str
    deployment: str
    state: str
    replayed: bool  # If not, its figures come from the logs.
    logged_replies: int
    metrics: Sequence[MetricSummary]
    baseline_since: datetime | None
    slices: Mapping[str, Sequence[Slice]]  # By `type`, `complexity` and `cause`.
    length: Spread | None
    latency_ms: Spread | None
    spend: Spend
    findable_drop: float | None  # By this report's comparison.
    pageable_drop: float | None  # By the daemon's test,
    pageable_within: timedelta | None  # and how soon.
    versions: Mapping[str, Sequence[str]]
    incidents: Sequence[IncidentSummary]
    events: Sequence[EventSummary]
    failures: Mapping[str, ExampleReplies]  # By cause.
    not_watched: Sequence[str]  # What could not be seen of it, and why.

    @property
    def regressions(self) -> list[IncidentSummary]:
        return [incident for incident in self.incidents if incident.severity == "regression"]

    @property
    def open_incident(self) -> IncidentSummary | None:
        return next((incident for incident in self.regressions if incident.closed_at is None), None)

    @property
    def notices(self) -> list[IncidentSummary]:
        return [incident for incident in self.incidents if incident.severity == "notice"]

    @property
    def broken_metrics(self) -> set[str]:
        changes = self.open_incident.changes if self.open_incident else ()
        return {change.metric for change in changes} | {each.name for each in self.metrics if each.alarming}

    @property
    def needs_attention(self) -> bool:
        return bool(self.open_incident or self.broken_metrics) and self.state != "retired"

    @property
    def status(self) -> str:
        """Its state, unless the report's own comparisons found what no incident tells."""
        return "worse" if self.needs_attention and not self.open_incident else self.state


@dataclass(frozen=True)
class Review:
    """How often a person disagreed with the scorer."""

    reviewed: int
    wrong: int
    low: float
    high: float
    at: datetime


@dataclass(frozen=True)
class Report:
    start: datetime
    end: datetime  # The midnight after the last day.
    made_at: datetime
    watches: Sequence[WatchSummary]  # What needs attention comes first.
    metrics: Sequence[str]  # Those that any watch has.
    spend: Spend  # Its tokens and dollars include the tripwire's and the judge's.
    comparisons: int  # How many were made, and corrected for.
    health_alerts: Sequence[str]
    not_watched: Sequence[str]  # What belongs to no watch.
    examples: Mapping[int, ExampleReplies]  # By incident.
    review: Review | None
    version: str
    config_path: str
    note: str | None = None

    @property
    def active(self) -> list[WatchSummary]:
        return [watch for watch in self.watches if watch.state != "retired"]

    @property
    def needing_attention(self) -> list[WatchSummary]:
        return [watch for watch in self.watches if watch.needs_attention]
