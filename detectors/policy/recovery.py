"""An incident ends on evidence that behaviour is back at the frozen baseline, never for want of data."""

import math

from detectors.change.history import History
from detectors.change.intervals import Difference
from detectors.findings import Change, Finding, IncidentCause
from detectors.observation import Metric
from detectors.policy.measure import Effects, effects
from detectors.policy.member import Member
from detectors.policy.memory import size_of
from detectors.policy.state import Case

# Log odds of "back" against "still as stated". The window starts afresh whenever it looks bad, so a
# lasting drop gets thousands of tries a year at this.
_ODDS = 9
_FEWEST_REPLIES = 10  # The stated drop may be overstated, and then fewer could pass by luck.
_FRESH_KEPT = 200
_NO_WITNESSES = (
    "The probes that held its baseline are gone, so no recovery could be seen. They passed "
    "`privacy.retention`, were erased or unpinned, or may no longer be stored."
)


def drop(member: Member, cause: IncidentCause) -> list[Finding]:
    """End an incident that can never be seen to recover. A person must accept what comes next."""
    member.close()
    member.state.stated = member.state.rejections = None
    member.state.unaccepted = True
    return [Finding(member.watch.id, "dropped", cause, evidence=(_NO_WITNESSES,))]


def review(member: Member, case: Case) -> list[Finding]:
    """Close the case if it has recovered, or can never be seen to. Only the second gives a finding."""
    if not member.witnesses and not all(map(_shows_in_logs, case.changes.values())):
        return drop(member, case.cause or "unknown")
    lately = effects([(memory.baseline, memory.lately) for memory in member.memories if memory.lately])
    fresh = sum(size_of(tally) for memory in member.memories for tally in memory.fresh.values())
    if fresh > 2 * _FRESH_KEPT:  # Or a long incident would drown any further change.
        for memory in member.memories:
            memory.fade(_FRESH_KEPT / fresh)
        member.rewritten = True
    if case.cause == "upstream" and lately:
        _follow(member, case, lately)
    if all(_is_back(member, case, change, lately) for change in case.changes.values()):
        member.close()
    return []


def _follow(member: Member, case: Case, lately: Effects) -> None:
    """Keep a window of the replies since they last looked more like the incident than like the baseline."""
    if sum(_odds(change, lately[m]) for m, change in case.changes.items() if m in lately) > 0:
        case.mending_since = member.cycle if case.mending_since is None else case.mending_since
        return
    case.mending_since = None
    for memory in member.memories:
        # Broken replies in a history would hide the next break.
        memory.lately, memory.history = {}, History()
    member.rewritten = True


def _odds(change: Change, lately: Difference) -> float:
    # Both stories start from the same baseline, so its part of the error is left out.
    variance = lately.error**2 * lately.count_before / (lately.count_before + lately.count_after)
    if change.metric is not Metric.LENGTH:
        # A few good replies scatter as little as the baseline does, but a broken model gives them too.
        halfway = (change.before + change.after) / 2
        variance = max(variance, halfway * (1 - halfway) / max(lately.count_after, 1))
    stated = Difference.of(change)
    return stated.size * (stated.size / 2 - lately.along(stated)) / variance


def _is_back(member: Member, case: Case, change: Change, lately: Effects) -> bool:
    now = lately.get(change.metric)
    lasted = case.mending_since is not None and member.cycle >= case.mending_since + member.settings.hold
    if now and lasted and _shows_recovery(member, change, now):
        return True
    return _shows_in_logs(change) and _logs_are_back(member, change)


def _shows_in_logs(change: Change) -> bool:
    return change.lane == "live" and change.metric is not Metric.LENGTH


def _logs_are_back(member: Member, change: Change) -> bool:
    shift = member.watch.signal.shifts.get(change.metric)
    if shift is None:
        return False
    level = shift.change
    variance = max(change.before * (1 - change.before), 0.02)
    error = math.sqrt(variance / change.count_before + variance / level.count_after)
    now = Difference(change.metric, change.before, level.after, error, change.count_before, level.count_after)
    return _shows_recovery(member, change, now)


def _shows_recovery(member: Member, change: Change, now: Difference) -> bool:
    """What is left of the drop must be under the minimum effect, or too small to tell from nothing."""
    is_near = now.along(Difference.of(change)) < max(member.least(change.metric), 2 * now.error)
    return is_near and now.count_after >= _FEWEST_REPLIES and _odds(change, now) >= _ODDS
