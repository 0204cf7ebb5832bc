"""What the change tests and the paging policy conclude."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from detectors.observation import Metric

Lane = Literal["live", "replay", "tripwire"]
IncidentCause = Literal["upstream", "prompt", "traffic", "unknown"]


class Level(NamedTuple):
    """A metric's value over some replies, with its 95% interval."""

    value: float
    low: float
    high: float
    replies: int


@dataclass(frozen=True, slots=True)
class Change:
    """One metric's move. For `choice`, `wording` and `tripwire`, a value is a share of unusual replies."""

    metric: Metric
    onset: float  # On the caller's scale: a position in the stream, or seconds since 1970 in the daemon.
    before: float
    after: float
    interval: tuple[float, float]  # For `after - before`, at 95%.
    count_before: int  # Replies; or probes, in a report's comparison, where each probe counts once.
    count_after: int
    lane: Lane = "replay"

    @property
    def move(self) -> float:
        return self.after - self.before

    @property
    def significant(self) -> bool:
        low, high = self.interval
        return low > 0 or high < 0


@dataclass(frozen=True, slots=True)
class Finding:
    """The policy's word on one watch.

    A `regression` opens the watch's incident, or restates it with new figures or a new cause; `worse`
    restates it with a larger drop or a further metric. Each lists all the incident's changes. An incident is
    `dropped` when nothing is left that could show a recovery.
    """

    watch: int
    event: Literal["regression", "worse", "recovered", "dropped", "notice"]
    cause: IncidentCause
    changes: tuple[Change, ...] = ()  # Empty for a notice that only the served model's name changed.
    evidence: tuple[str, ...] = ()  # Short sentences that justify the cause; never a user's text.
    host: str | None = None  # The one serving host that is to blame, where replies name theirs.
    reproduced: bool | None = None  # For a change in the logs: did replays show it? None if untried.
