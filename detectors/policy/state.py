"""What a pool remembers. A `cycle` is a time on the pool's own clock, which counts cycles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from detectors.change.cusum import Cusum
from detectors.findings import Change, Finding
from detectors.observation import Metric
from detectors.policy.case import OpenCase
from detectors.policy.thresholds import CLEARED_AFTER, LOSS_WINDOW, MOST_ERRORS
from detectors.stored import StoredCusum, stored_as


@dataclass
class Rejections:
    """Requests that the provider used to accept and now rejects. They need no case."""

    since: float  # A cycle.
    onset: float
    parameter: str | None = None
    status: int | None = None
    filtered: bool = False
    change: Change | None = None  # Set once it has paged.


@dataclass
class LostReplays:
    """Whether a watch loses too many replays to be tested."""

    latest: str = ""  # `x` for a lost replay and `.` for a reply, the newest last.
    bad_rounds: int = 0  # In a row.
    too_many: bool = False

    def add(self, lost: Sequence[bool]) -> None:
        if not lost:
            return
        self.latest = (self.latest + "".join(".x"[each] for each in lost))[-LOSS_WINDOW:]
        self.bad_rounds = self.bad_rounds + 1 if sum(lost) > MOST_ERRORS * len(lost) else 0
        if self.latest.endswith("." * CLEARED_AFTER) and not self.bad_rounds:
            self.too_many = False
        elif self.bad_rounds >= 2 and self.latest.count("x") > MOST_ERRORS * LOSS_WINDOW:
            self.too_many = True


@dataclass
class Outage:
    """A pool's latest rounds, while none of them brought a reply."""

    rounds: int = 0
    replays: int = 0  # That were due in them.
    bad_key: bool = False

    @property
    def is_certain(self) -> bool:
        """One failed round may be chance, and so may two failed replays."""
        return self.bad_key or (self.rounds >= 2 and self.replays >= 3)


@dataclass
class WatchState:
    sums: StoredCusum = field(default_factory=Cusum)
    peak: float = 0  # Of the sums, which is dear to work out afresh.
    case: OpenCase | None = None
    rejections: Rejections | None = None
    announced: Annotated[Finding | None, stored_as("stated")] = None  # The incident, as on-call last heard.
    unaccepted: bool = False  # An incident was dropped, so its probes may have learnt a broken level.
    quiet_until: dict[str, float] = field(default_factory=dict)  # For each kind of notice or surge, a cycle.
    # Its replays:
    credit: float = 0  # Calm ones that are due.
    surged: float = 0  # Spent on short surges and not yet earned back.
    short_surge: Annotated[int, stored_as("burst")] = 0  # Still to be sent.
    sent: int = 0
    lost: Annotated[LostReplays, stored_as("misses")] = field(default_factory=LostReplays)
    unfunded: tuple[float, float] | None = None  # The last cycle that the budget left empty, and the cap.
    last_reply: float = 0  # A cycle.
    expenses: dict[Metric, tuple[float, float]] = field(default_factory=dict)  # Each rise's sum and onset.
    # Its logs:
    changes_seen: Annotated[int, stored_as("shifts_seen")] = 0  # The serial of the last that was looked at.
    hard_seen: int = 0  # Likewise, of the last that proved to be a hard failure.
    usual: dict[Metric, tuple[float, float]] = field(default_factory=dict)  # Levels put down to traffic.
    # Its route's switch of model:
    switch_seen: tuple[int, float] = (0, 0)  # The `starts` and `inherited_at` that were last looked at.
    switch_accepted: bool = False
    trip: tuple[float, Change] | None = None  # The last of its deployment's tripwire, with its cycle.
    # Its served models and fingerprints:
    names: dict[str, list[str]] = field(default_factory=dict)  # By source.
    renamed: tuple[float, str] | None = None  # The cycle of the last new name, and a sentence on it.

    @property
    def paged_upstream(self) -> bool:
        return self.announced is not None and self.announced.cause == "upstream"


@dataclass
class PoolState:
    watches: dict[int, WatchState] = field(default_factory=dict)
    sums: StoredCusum = field(default_factory=Cusum)  # Over all the calm watches.
    cycle: float = 0
    last_round: float | None = None
    replays: int = 0
    replies: int = 0
    outage: Outage = field(default_factory=Outage)
    trip_seen: float | None = None  # The onset of the last trip that was acted on.
    debt: float = 0  # What calls with no reply have cost and is not yet earned back, as a share of the cap.
    upstream_incident: Annotated[bool, stored_as("troubled")] = False  # On the deployment, at the last round.
