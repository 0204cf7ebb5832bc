"""The plain values that Slack, the terminal and the HTML pages share. A metric's move is a `Change`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from detectors.findings import Change
from detectors.observation import AMOUNTS, LEARNT, RATES, Metric

# Those that say most about a fault come first. Within a group, the largest move does.
_LEAD_ORDER = (
    [Metric.REJECTED],
    [metric for metric in RATES if metric not in LEARNT],
    [Metric.SHAPE],
    [Metric.ANSWERS],
    [Metric.LENGTH, Metric.CHOICE],
    [Metric.LATENCY, Metric.COST],
)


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
class Fault:
    """One way in which replies fail more often than they did."""

    metric: Metric
    how: str  # A check `failed`; a mark is `lost` or `new`; a value has `changed`, or is `wrong`.
    kind: str  # Of the mark. Else `check`, or for a value `field`, `label` or a fixed `part` of the reply.
    text: str  # The check's cause, the mark's text or the value's name. Empty if it may not be shown.
    before: float  # Its share of the replays.
    after: float
    probes: int  # That have it more often than they did,
    probes_scored: int  # out of so many.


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
    faults: Sequence[Fault] = ()  # In the order of `worst_first`.
    logged_cause: str | None = None  # Of the lead metric's failures in the logs, if replays show no fault.
    explained: Sequence[Metric] = ()  # Metrics that moved only because of another's fault.

    @property
    def waiting(self) -> bool:
        """Nobody has dealt with it yet."""
        return self.state == "open" and not self.quiet and not self.muted_until

    @property
    def is_a_trip(self) -> bool:
        """Then it is about the whole deployment, and its route only holds the notice."""
        return any(change.lane == "tripwire" for change in self.changes)

    @property
    def worst_first(self) -> list[Change]:
        told = (change for change in self.changes if change.metric not in self.explained)
        return sorted(told, key=weight, reverse=True)

    @property
    def lead_fault(self) -> Fault | None:
        return next((fault for fault in self.faults if fault.metric == self.worst_first[0].metric), None)


@dataclass(frozen=True)
class PageSummary:
    """All that is known about a page, now."""

    incidents: Sequence[IncidentSummary]  # The one to lead with comes first.
    now: datetime
    config_path: str
    requests_per_day: float = 0
    traffic_share: float = 0
    suspects: Sequence[str] = ()  # Other routes on the deployment that are still being confirmed.
    example: ExampleReplies | None = None
    edited: str | None = None  # What we changed on the lead route, such as "the system prompt".
    difference: Sequence[str] = ()  # Its redacted lines, where they may be shown.
    link: str | None = None
    mentions: Sequence[str] = ()
    drill: bool = False

    @property
    def lead(self) -> IncidentSummary:
        return self.incidents[0]


def weight(change: Change) -> tuple[int, float]:
    """For ranking only: a broken answer matters more than a longer or a reworded one."""
    group = next((n for n, metrics in enumerate(_LEAD_ORDER) if change.metric in metrics), len(_LEAD_ORDER))
    return -group, abs(change.move) / (max(change.before, change.after, 1) if change.metric in AMOUNTS else 1)
