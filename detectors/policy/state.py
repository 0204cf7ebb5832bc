"""What a pool remembers. A `cycle` is a time on the pool's own clock, which counts cycles."""

from dataclasses import dataclass, field

from detectors.change.cusum import Cusum
from detectors.findings import Change, Finding, IncidentCause
from detectors.observation import Metric
from detectors.policy.misses import Misses, Outage
from detectors.policy.stored import StoredCusum


@dataclass
class Case:
    """From an alarm until it is dismissed or, once confirmed, until the incident ends."""

    onset: float
    opened: float  # A cycle.
    ready: float  # The cycle from which replays count as fresh.
    alarmed: bool = False  # By the watch's own replays.
    shared: bool = False  # By the sums of its pool.
    logged: dict[Metric, int] = field(default_factory=dict)  # By the live lane: the serials of its shifts.
    replies: int = 0  # Fresh ones.
    errors: int = 0
    cause: IncidentCause | None = None  # Set once it is an incident.
    changes: dict[Metric, Change] = field(default_factory=dict)
    reproduced: bool | None = None
    mending_since: float | None = None  # The cycle since which the replays have looked well.


@dataclass
class Rejections:
    since: float  # A cycle.
    onset: float
    parameter: str | None = None
    change: Change | None = None  # Set once it has paged.


@dataclass
class WatchState:
    sums: StoredCusum = field(default_factory=Cusum)
    peak: float = 0  # Of the sums, which is dear to work out afresh.
    case: Case | None = None
    rejections: Rejections | None = None
    stated: Finding | None = None  # The open incident, as on-call last heard of it.
    credit: float = 0  # Calm replays that are due.
    surged: float = 0  # Replays spent on hunches and not yet earned back.
    burst: int = 0  # Replays still to be sent because of some news.
    sent: int = 0
    misses: Misses = field(default_factory=Misses)
    # The last cycle that the budget left empty, and the cap then.
    unfunded: tuple[float, float] | None = None
    last_reply: float = 0  # A cycle.
    unaccepted: bool = False  # An incident was dropped, so its probes may have learnt a broken level.
    shifts_seen: int = 0  # The serial of the last shift in the logs that has been looked at.
    hard_seen: int = 0  # Likewise, of the last that proved to be a hard failure.
    usual: dict[Metric, tuple[float, float]] = field(default_factory=dict)  # Levels put down to traffic.
    names: dict[str, list[str]] = field(default_factory=dict)  # Served models and fingerprints, by source.
    renamed: tuple[float, str] | None = None  # The cycle of the last new name, and a sentence on it.
    quiet_until: dict[str, float] = field(default_factory=dict)  # For each kind of notice or burst, a cycle.

    def may(self, kind: str, cycle: float, pause: float) -> bool:
        """True at most once in `pause` cycles."""
        if cycle < self.quiet_until.get(kind, 0):
            return False
        self.quiet_until[kind] = cycle + pause
        return True


@dataclass
class PoolState:
    watches: dict[int, WatchState] = field(default_factory=dict)
    sums: StoredCusum = field(default_factory=Cusum)  # Over all the calm watches.
    cycle: float = 0
    last_round: float | None = None
    replays: int = 0
    replies: int = 0
    outage: Outage = field(default_factory=Outage)
    debt: float = 0  # What calls with no reply have cost and is not yet earned back, as a share of the cap.
    troubled: bool = False  # Whether the deployment had an upstream incident at the last round.
