"""Moves each case on after a round: to an incident with a cause, to a notice, or to nothing."""

from collections.abc import Sequence

from detectors.change.minimum_effect import harm
from detectors.findings import Finding, IncidentCause
from detectors.observation import RATES, Metric
from detectors.policy import confirmation
from detectors.policy.confirmation import Changes
from detectors.policy.measure import clarity
from detectors.policy.member import Member
from detectors.policy.signal import Shift
from detectors.policy.state import Case
from detectors.policy.statement import has_grown, notice

_NOTICEABLE = 4  # Standard errors.
_DOUBTFUL = 1.8  # The `clarity` from which the panel may have moved, so an edit is not blamed alone.
_WAITS_FOR_REPLAYS = 6  # Holds, after which a shift in the logs is judged on what there is.


def judge(members: Sequence[Member]) -> list[Finding]:
    """Return the notices. Incidents are left in the cases, for `statement` to announce."""
    cases = [(m, case) for m in members if (case := m.state.case) and m.cycle >= case.ready]
    for member, case in cases:
        if changes := confirmation.by_itself(member, case):
            case.shared = case.shared and case.cause is not None  # It would lend its drop to the others.
        _blame_upstream(member, case, confirmation.with_the_logs(member, case, members) | changes)
    _judge_together([(member, case) for member, case in cases if case.shared])
    notices = []
    for member, case in cases:
        if case.cause != "upstream":
            notices += _judge_logs(member, case)
        if case.cause is None:
            notices += _dismiss(member, case)
    return notices


def _blame_upstream(member: Member, case: Case, changes: Changes) -> None:
    if not changes:
        return
    if case.cause != "upstream":
        case.cause, case.changes = "upstream", case.changes | changes
        case.reproduced = True if member.standing_shifts(case) else None
        return
    for metric, change in changes.items():
        stated = case.changes.get(metric)
        if stated is None or (change.lane == stated.lane and has_grown(stated, change)):
            case.changes[metric] = change


def _judge_together(sharing: list[tuple[Member, Case]]) -> None:
    suspects = [(member, case) for member, case in sharing if case.cause is None]
    if not suspects:
        return
    pooled = confirmation.pooled_effects([member for member, _ in sharing])
    exhausted = all(member.exhausted(case) for member, case in suspects)
    for member, case in suspects:
        _blame_upstream(member, case, confirmation.with_the_pool(member, case, pooled))
        # The routes leave together: if the best ones left first, the rest would look like a drop.
        if case.cause is None and confirmation.is_harmless(member, pooled, exhausted):
            case.shared = False


def _judge_logs(member: Member, case: Case) -> list[Finding]:
    """Shifts in the logs that the panel has not followed: our own prompt, the traffic, or a hard failure."""
    harmless: dict[IncidentCause, Changes] = {}
    shifts = member.standing_shifts(case)
    may_be_hard = any(shift.may_be_hard for shift in shifts.values())
    for metric, shift in shifts.items():
        if metric is Metric.LENGTH and case.cause is None and confirmation.has_improved(member.effects):
            del case.logged[metric]
            continue
        held, untested = _panel_held(member, case, metric, shift), _is_untested(member, case, metric)
        settled = held or untested or member.exhausted(case) or (shift.edited and _is_overdue(member, case))
        suspect_edit = shift.edited and not member.is_usual(shift)
        cause: IncidentCause = "unknown"
        if suspect_edit and (held or untested):
            cause = "prompt"
        elif held and not shift.edited and not may_be_hard:
            cause = "traffic"
        # An edit is often meant to change the length, so that alone does not page.
        if shift.hard or (settled and suspect_edit and metric in RATES):
            case.cause = "prompt" if "prompt" in (cause, case.cause) else "unknown"
            case.changes.setdefault(metric, shift.change)
            case.reproduced = False if held else case.reproduced
        elif settled and metric not in case.changes:
            harmless.setdefault(cause, {})[metric] = shift.change
            del case.logged[metric]
            if held and may_be_hard:
                case.reproduced = False
            if cause == "traffic":
                levels = (*member.state.usual.get(metric, ()), shift.effect.before, shift.effect.after)
                member.state.usual[metric] = min(levels), max(levels)
    if case.cause:
        return []
    return [found for cause, changes in harmless.items() for found in notice(member, cause, changes)]


def _panel_held(member: Member, case: Case, metric: Metric, shift: Shift) -> bool:
    """The replays are nearer to no change than to the drop in the logs, and clearly so."""
    own = member.effects.get(metric)
    if own is None or case.replies < 10:
        return False
    drop, followed = shift.effect.size, own.along(shift.effect)
    odds = drop * (drop / 2 - followed) / own.error**2  # Logarithmic.
    if shift.edited and (member.exhausted(case) or _is_overdue(member, case)):
        # An edit at that very time is evidence too, so the replays need only lean its way.
        return odds > 0 and (followed <= 0 or clarity(member.memories, metric) < _DOUBTFUL)
    if member.exhausted(case):
        return odds > 1
    if shift.edited and not shift.hard and followed + 2 * own.error > drop / 3:
        return False  # The edit may be only a part of it.
    return odds > 5 and followed < max(2 * own.error, member.least(metric))


def _is_untested(member: Member, case: Case, metric: Metric) -> bool:
    """There is no panel to ask, or the budget has not let it be asked."""
    unasked = case.replies < 10 or metric not in member.effects
    return not member.witnesses or (unasked and _is_overdue(member, case))


def _is_overdue(member: Member, case: Case) -> bool:
    return member.cycle >= case.ready + _WAITS_FOR_REPLAYS * member.settings.hold


def _dismiss(member: Member, case: Case) -> list[Finding]:
    expired = member.cycle >= case.ready + member.settings.patience
    shifts = member.standing_shifts(case)
    if not expired:
        if shifts or (case.shared and member.witnesses):
            return []
        questioned = case.alarmed or any(harm(m, e.move) > 2 * e.error for m, e in member.effects.items())
        if questioned and not confirmation.is_harmless(member, member.effects, member.exhausted(case)):
            return []
    moved = {
        metric: effect.confirmed(case.onset)
        for metric, effect in member.effects.items()
        if effect.strength >= _NOTICEABLE
    }
    if len(moved) > 1:
        moved.pop(Metric.WORDING, None)
    unexplained = {metric: shift.change for metric, shift in shifts.items()}
    notices = notice(member, "upstream", moved) or notice(member, "unknown", unexplained)
    if moved and confirmation.has_improved(member.effects):
        for memory in member.memories:
            memory.rebase()  # Or the old level would raise alarm after alarm, and hide a later fall.
    member.close()
    return notices
