"""What the caller shows a pool before a round, and what it reports afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from detectors.findings import Change
from detectors.observation import Observation
from detectors.policy.live_summary import LiveSummary
from detectors.policy.memory import Memory


@dataclass(slots=True, eq=False)
class ProbeView:
    id: int
    revision: str
    cost: float
    created: float
    pinned: bool = False
    memory: Memory = field(default_factory=Memory)


@dataclass(frozen=True, slots=True)
class WatchView:
    id: int
    probes: Sequence[ProbeView]
    live: LiveSummary = field(default_factory=LiveSummary)
    accepted: bool = False  # A person has just taken its present behaviour as the new normal.
    was_thin: bool = False  # After its last round.


@dataclass(frozen=True, slots=True)
class DeploymentView:
    """What is known of the pool's deployment from outside the pool."""

    has_incident: bool = False  # An upstream one, in another pool.
    trip: Change | None = None  # Its tripwire's latest, if that was within a day.


@dataclass(frozen=True, slots=True)
class ObservedReply:
    observation: Observation
    text: str | None = field(default=None, repr=False)
    model: str | None = None  # As served.
    fingerprint: str | None = None
    host: str | None = None


@dataclass(frozen=True, slots=True)
class Rejection:
    """The provider would not take the request."""

    parameter: str | None = None
    status: int | None = None
    filtered: bool = False  # By its content filter.


@dataclass(frozen=True, slots=True)
class Miss:
    """No evidence either way: a transport error, no budget, or an answer from a gateway's cache."""

    reason: Literal["error", "bad key", "cached", "unfunded", "unsent"]


ReplayResult = ObservedReply | Rejection | Miss
