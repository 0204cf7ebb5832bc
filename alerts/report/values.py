"""What a report says, as plain values. Rates are shares, lengths are characters, times are UTC."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

THIN = 20  # A cell with fewer replies says little.


class Level(NamedTuple):
    """A metric's value over some replies, with its 95% interval."""

    value: float
    low: float
    high: float
    replies: int


class Point(NamedTuple):
    at: float  # Seconds since 1970.
    level: Level


@dataclass(frozen=True)
class Comparison:
    """The same probes at two times."""

    metric: str
    before: float
    after: float
    low: float  # Of `after - before`.
    high: float
    probes: int
    alarming: bool = False  # Significant, for the worse, and large enough to matter.

    @property
    def significant(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class MetricSummary:
    name: str
    level: Level
    replayed: Sequence[Point]
    logged: Sequence[Point]
    last_week: Comparison | None
    baseline: Comparison | None

    @property
    def alarming(self) -> bool:
        return any(comparison and comparison.alarming for comparison in (self.last_week, self.baseline))


class Slice(NamedTuple):
    name: str
    replies: int
    share: float  # Of the replies: those that passed or, for a cause, those that had it.


class Spread(NamedTuple):
    low: float  # The tenth percentile,
    median: float
    high: float  # and the ninetieth.


@dataclass(frozen=True)
class Spend:
    replays: int
    errors: int
    input_tokens: float
    output_tokens: float
    usd: float | None  # None if a price is unknown.


@dataclass(frozen=True)
class Example:
    """Redacted text. Only a route that shares examples has any."""

    prompt: str
    after: str
    before: str | None = None
    cause: str | None = None


class Move(NamedTuple):
    metric: str
    before: float
    after: float
    low: float
    high: float
    count_before: int
    count_after: int
    lane: str


@dataclass(frozen=True)
class IncidentSummary:
    id: int
    severity: str
    state: str
    cause: str
    moves: Sequence[Move]
    evidence: Sequence[str]
    onset: datetime
    opened_at: datetime
    closed_at: datetime | None
    example: Example | None = None

    @property
    def harm(self) -> float:
        """The largest move of a rate. Any of those outranks a change of length."""
        return max(
            (abs(move.after - move.before) for move in self.moves if move.metric != "length"), default=0
        )


class Note(NamedTuple):
    at: datetime
    text: str


@dataclass(frozen=True)
class WatchSummary:
    id: int
    route: str
    deployment: str
    stage: str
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
    events: Sequence[Note]
    failures: Sequence[Example]
    blind_spots: Sequence[str]

    @property
    def regressions(self) -> list[IncidentSummary]:
        return [incident for incident in self.incidents if incident.severity == "regression"]

    @property
    def open_incident(self) -> IncidentSummary | None:
        return next((incident for incident in self.regressions if incident.closed_at is None), None)

    @property
    def broken_metrics(self) -> set[str]:
        moves = self.open_incident.moves if self.open_incident else ()
        return {move.metric for move in moves} | {metric.name for metric in self.metrics if metric.alarming}

    @property
    def needs_attention(self) -> bool:
        return bool(self.open_incident or self.broken_metrics) and self.stage != "retired"

    @property
    def status(self) -> str:
        if not self.needs_attention:
            return self.stage
        return "incident" if self.open_incident else "worse"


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
    comparisons: int  # How many were made, and corrected for.
    troubles: Sequence[str]  # The monitor's own.
    blind_spots: Sequence[str]  # Those that belong to no watch.
    review: Review | None
    version: str
    note: str | None = None

    @property
    def active(self) -> list[WatchSummary]:
        return [watch for watch in self.watches if watch.stage != "retired"]

    @property
    def needing_attention(self) -> list[WatchSummary]:
        return [watch for watch in self.watches if watch.needs_attention]

    @property
    def spend(self) -> Spend:
        spends = [watch.spend for watch in self.watches]
        prices = [spend.usd for spend in spends if spend.usd is not None]
        return Spend(
            replays=sum(spend.replays for spend in spends),
            errors=sum(spend.errors for spend in spends),
            input_tokens=sum(spend.input_tokens for spend in spends),
            output_tokens=sum(spend.output_tokens for spend in spends),
            usd=sum(prices) if len(prices) == len(spends) else None,
        )
