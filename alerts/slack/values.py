"""What a message is made from."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Shift:
    """One metric's move."""

    metric: str
    before: float
    after: float
    interval: tuple[float, float]  # For `after - before`, at 95%.
    count_before: int
    count_after: int
    lane: str = "replay"

    @property
    def weight(self) -> float:
        """For ranking only: a broken answer matters more than a longer or a reworded one."""
        moved = abs(self.after - self.before)
        if self.metric == "length":
            return moved / max(self.before, self.after, 1) / 4
        return moved / 4 if self.metric in ("choice", "wording") else moved


@dataclass(frozen=True)
class Hit:
    """An incident: what happened to one route on one model."""

    id: int
    route: str
    endpoint: str
    model: str
    cause: str
    onset: datetime
    shifts: tuple[Shift, ...]  # The weightiest first.
    state: str = "open"
    evidence: tuple[str, ...] = ()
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


@dataclass(frozen=True)
class FailureCause:
    """The share of replays that failed for one reason, before the onset and since."""

    name: str
    before: float
    after: float


@dataclass(frozen=True)
class Example:
    """Two redacted replies to one prompt."""

    route: str
    prompt: str
    before: str | None  # None for a prompt that was first sent after the onset.
    after: str


@dataclass(frozen=True)
class Story:
    """All that is known about a page, now."""

    hits: tuple[Hit, ...]  # The one to lead with comes first.
    now: datetime
    config_path: str
    failures: tuple[FailureCause, ...] = ()
    requests_per_day: float = 0
    traffic_share: float = 0
    suspects: tuple[str, ...] = ()  # Other routes on the deployment that are still being confirmed.
    example: Example | None = None
    link: str | None = None
    mentions: tuple[str, ...] = ()
    drill: bool = False

    @property
    def lead(self) -> Hit:
        return self.hits[0]
