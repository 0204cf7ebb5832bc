"""Puts a watch's state into findings, with the evidence for the cause."""

from collections.abc import Mapping

from detectors.change.intervals import Difference
from detectors.findings import Change, Finding, IncidentCause
from detectors.observation import Metric
from detectors.policy.hosts import host_to_blame
from detectors.policy.member import Member


def announce(member: Member) -> list[Finding]:
    """What on-call has not yet heard about the watch's incident."""
    state, stated = member.state, member.state.stated
    case = state.case if state.case and state.case.cause else None
    changes = dict(case.changes) if case else {}
    if state.rejections and state.rejections.change:
        changes[Metric.REJECTED] = state.rejections.change
    if not changes:
        state.stated = None
        if stated is None:
            return []
        evidence = ("Fresh replies are back at the baseline from before the incident.",)
        return [Finding(member.watch.id, "recovered", stated.cause, stated.changes, evidence, stated.host)]
    cause = case.cause if case and case.cause and Metric.REJECTED not in changes else "upstream"
    reproduced = case.reproduced if case else None
    worse = stated is not None and _is_worse(member, stated, changes)
    if stated and not worse and (cause, reproduced) == (stated.cause, stated.reproduced):
        return []
    host = host_to_blame(member, changes) if cause == "upstream" else None
    state.stated = Finding(
        member.watch.id,
        "worse" if worse and stated and cause == stated.cause else "regression",
        cause,
        tuple(changes.values()),
        _evidence(member, cause, changes, host),
        host,
        reproduced,
    )
    return [state.stated]


def notice(member: Member, cause: IncidentCause, changes: Mapping[Metric, Change]) -> list[Finding]:
    """At most one a week for each watch and cause."""
    if not changes or not member.state.may(cause, member.cycle, member.settings.patience):
        return []
    evidence = _evidence(member, cause, changes, None)
    reproduced = False if cause in ("traffic", "prompt") and member.effects else None
    return [Finding(member.watch.id, "notice", cause, tuple(changes.values()), evidence, None, reproduced)]


def has_grown(stated: Change, change: Change) -> bool:
    """By half, and beyond what the two intervals allow for."""
    low, high = change.interval
    beyond = not low <= stated.after - stated.before <= high
    return beyond and Difference.of(change).size >= 1.5 * Difference.of(stated).size


def _is_worse(member: Member, stated: Finding, changes: Mapping[Metric, Change]) -> bool:
    """A further metric is told at once. A figure that creeps up is told every few hours at most."""
    known = {change.metric: change for change in stated.changes}
    further = changes.keys() - known.keys()
    if not further and not any(has_grown(known[metric], change) for metric, change in changes.items()):
        return False
    return member.state.may("worse", member.cycle, 6 * member.settings.hold) or bool(further)


def _evidence(
    member: Member, cause: IncidentCause, changes: Mapping[Metric, Change], host: str | None
) -> tuple[str, ...]:
    state, sentences = member.state, []
    if Metric.REJECTED in changes and state.rejections:
        naming = f", naming `{state.rejections.parameter}`" if state.rejections.parameter else ""
        sentences.append(f"Requests that used to be accepted now draw HTTP 400{naming}.")
    if state.case and set(changes) != {Metric.REJECTED}:
        sentences += _on_the_lanes(member, cause, changes)
    if host:
        sentences.append(f"Only the replies from host {host} got worse.")
    recent = member.settings.patience / 7
    if state.renamed and cause in ("upstream", "unknown") and member.cycle - state.renamed[0] <= recent:
        sentences.append(state.renamed[1])
    return tuple(sentences)


def _on_the_lanes(member: Member, cause: IncidentCause, changes: Mapping[Metric, Change]) -> list[str]:
    case = member.state.case
    shifts = member.standing_shifts(case).values() if case else ()
    replays = f"{case.replies if case else 0} fresh replays of {len(member.witnesses)} unchanged requests"
    if cause == "upstream":
        sentences = [f"{replays} differ from the earlier replies to the very same requests."]
        if case and case.cause and case.shared:
            sentences.append("The routes of this deployment moved together, and were tested together.")
        if any(shift.edited for shift in shifts):
            sentences.append(
                "The prompt was edited too, but the requests from before the edit also got worse."
            )
        elif shifts:
            sentences.append("The logs show it too.")
        return sentences
    opening = {
        "prompt": "The change in the logs came with a new revision of the prompt or its parameters.",
        "traffic": "The logs moved with no edit to the prompt, so the mix of requests has changed.",
    }.get(cause, "The logs show the change.")
    if not any(metric in member.effects for metric in changes):
        return [opening, "No replays could test it."]
    if cause == "unknown" and not (case and case.reproduced is False):
        return [opening, f"{replays} have not yet settled whether the model moved."]
    return [opening, f"{replays} did not reproduce it."]
