"""The phases of a watch, and its case. `transitions.py` moves it from one phase to the next."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from detectors.findings import Change, IncidentCause
from detectors.observation import Metric
from detectors.stored import stored_as

Changes = dict[Metric, Change]


class Phase(StrEnum):
    CALM = "calm"  # No case is open, and replies join the baselines.
    HELD = "held"  # The baselines are frozen. Replies do not count yet, so that a bad hour passes.
    CONFIRMING = "confirming"  # Fresh replies are compared with the baselines.
    LIVE_INCIDENT = "live incident"  # Paged on the logs alone. Replays may yet put the change upstream.
    UPSTREAM_INCIDENT = "upstream incident"  # Paged, and the frozen panel shows it, if only after a switch.
    RECOVERING = "recovering"  # An upstream incident whose latest replies look well.


UPSTREAM = (Phase.UPSTREAM_INCIDENT, Phase.RECOVERING)
INCIDENTS = (Phase.LIVE_INCIDENT, *UPSTREAM)
PAST_HOLD = (Phase.CONFIRMING, *INCIDENTS)


@dataclass
class OpenCase:
    """From an alarm until it is dismissed or, once confirmed, until the incident ends."""

    onset: float
    opened: float  # A cycle.
    ready: float  # The cycle at which the hold ends.
    # What raised it:
    alarmed: bool = False  # The watch's own sums.
    pooled: Annotated[bool, stored_as("shared")] = False  # The sums of its pool.
    tripped: bool = False  # Its deployment's tripwire.
    logged: dict[Metric, int] = field(default_factory=dict)  # The live lane: the serials of its changes.
    switched: bool = False  # The route's switch of model.
    inherited: bool = False  # The baselines are the earlier model's, so no difference is upstream's doing.
    # The replays since the hold:
    replies: int = 0
    errors: int = 0
    surge_shared_by: int = 1  # Watches whose cases one trip has opened. They pool their replies.
    # The incident:
    cause: IncidentCause | None = None
    changes: Changes = field(default_factory=dict)
    reproduced: bool | None = None
    recovering_since: Annotated[float | None, stored_as("mending_since")] = None  # A cycle.


def phase_of(case: OpenCase | None, cycle: float) -> Phase:
    if case is None:
        return Phase.CALM
    if case.cause is None:
        return Phase.HELD if cycle < case.ready else Phase.CONFIRMING
    by_panel = case.inherited and any(change.lane == "replay" for change in case.changes.values())
    if case.cause != "upstream" and not by_panel:
        return Phase.LIVE_INCIDENT
    return Phase.UPSTREAM_INCIDENT if case.recovering_since is None else Phase.RECOVERING
