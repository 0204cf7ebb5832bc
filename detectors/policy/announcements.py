"""What on-call has not yet heard about a watch, as findings."""

from detectors.change.effects import Difference
from detectors.findings import Change, Finding, IncidentCause
from detectors.observation import EXPENSES, Metric
from detectors.policy import causes
from detectors.policy.case import INCIDENTS, Changes
from detectors.policy.thresholds import GROWTH, WORSE_HOLDS
from detectors.policy.watch import PooledWatch


def announce(watch: PooledWatch) -> list[Finding]:
    """A watch has one incident, which holds its case's changes and its rejections."""
    state, heard = watch.state, watch.state.announced
    cause, changes, reproduced = None, {}, None
    if watch.phase in INCIDENTS:
        cause, changes, reproduced = watch.case.cause, dict(watch.case.changes), watch.case.reproduced
    if state.rejections and state.rejections.change:
        cause, changes[Metric.REJECTED] = "upstream", state.rejections.change
    if not (cause and changes):
        state.announced = None
        if heard is None:
            return []
        return [Finding(watch.id, "recovered", heard.cause, heard.changes, (causes.RECOVERED,), heard.host)]
    worse = heard is not None and _is_worse(watch, heard, changes)
    if heard and not worse and (cause, reproduced) == (heard.cause, heard.reproduced):
        return []
    host = causes.host_to_blame(watch, changes) if cause == "upstream" else None
    state.announced = Finding(
        watch.id,
        "worse" if worse and heard and cause == heard.cause else "regression",
        cause,
        tuple(changes.values()),
        causes.evidence(watch, cause, changes, host),
        host,
        reproduced,
    )
    return [state.announced]


def notice(watch: PooledWatch, cause: IncidentCause, changes: Changes) -> list[Finding]:
    kind = " ".join([cause, *(metric for metric in EXPENSES if metric in changes)])
    if watch.case.inherited and any(change.lane == "replay" for change in changes.values()):
        kind += " switch"  # The logs' notice must not stand in for it.
    if not changes or not watch.once_in(watch.settings.week, kind):
        return []
    evidence = causes.evidence(watch, cause, changes)
    tested = watch.differences and not watch.case.switched
    reproduced = False if cause in ("traffic", "prompt") and tested else None
    return [Finding(watch.id, "notice", cause, tuple(changes.values()), evidence, reproduced=reproduced)]


def has_grown(known: Change, change: Change) -> bool:
    low, high = change.interval
    return not low <= known.move <= high and Difference.of(change).size >= GROWTH * Difference.of(known).size


def _is_worse(watch: PooledWatch, heard: Finding, changes: Changes) -> bool:
    """A further metric is told at once. A figure that creeps up is told every few hours at most."""
    known = {change.metric: change for change in heard.changes}
    further = changes.keys() - known.keys()
    if not further and not any(has_grown(known[metric], change) for metric, change in changes.items()):
        return False
    return watch.once_in(WORSE_HOLDS * watch.settings.hold, "worse") or bool(further)
