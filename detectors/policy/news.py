"""Reasons to look closer that are not the watch's own replays: the logs, and new names."""

from collections.abc import Iterable

from detectors.findings import Finding
from detectors.policy.member import Member

_NAMES_KEPT = 32
_BURST = 20


def read_signal(member: Member) -> list[Finding]:
    """Open a case for each new shift for the worse in the logs."""
    state, signal = member.state, member.watch.signal
    for metric, shift in signal.shifts.items():
        if not member.matters(metric, shift.effect):
            continue
        if shift.serial > state.shifts_seen and member.is_usual(shift) and not (shift.edited or shift.hard):
            start_burst(member, "logs")
        elif shift.serial > state.shifts_seen or (shift.hard and shift.serial > state.hard_seen):
            case = member.suspect(shift.declared.onset)
            case.logged[metric] = shift.serial
            if shift.hard:
                case.ready = min(case.ready, member.cycle)  # A fresh sample has stood in for the wait.
    if signal.shifts:
        state.shifts_seen = max(state.shifts_seen, *(shift.serial for shift in signal.shifts.values()))
        state.hard_seen = max([state.hard_seen, *(s.serial for s in signal.shifts.values() if s.hard)])
    return read_names(member, "logs", signal.models, signal.fingerprints)


def start_burst(member: Member, reason: str) -> None:
    """A short surge, at most once a day for each reason."""
    if member.state.may(f"burst: {reason}", member.cycle, member.settings.patience / 7):
        member.state.burst = max(2 * len(member.watch.probes), _BURST)


def read_names(
    member: Member, source: str, models: Iterable[str | None], fingerprints: Iterable[str | None]
) -> list[Finding]:
    """A new fingerprint starts a burst; a new served model gives a notice too. Neither pages."""
    state = member.state
    if _new_names(member, "fingerprint", source, fingerprints):
        state.renamed = member.cycle, "The provider's fingerprint changed at about the same time."
        start_burst(member, "fingerprint")
    earlier = state.names.get(f"model in {source}", [])[-1:]
    if not (new := _new_names(member, "model", source, models)):
        return []
    sentence = f"The served model changed from {earlier[0]} to {new[-1]}."
    state.renamed = member.cycle, sentence
    start_burst(member, "model")
    if not state.may("renamed", member.cycle, member.settings.patience / 7):
        return []
    return [Finding(member.watch.id, "notice", "upstream", evidence=(sentence,))]


def _new_names(member: Member, kind: str, source: str, given: Iterable[str | None]) -> list[str]:
    """Names that neither lane has met, once this lane has met any. The first that it meets are no news."""
    names, key = member.state.names, f"{kind} in {source}"
    known = names.get(key, [])
    new = [name for name in dict.fromkeys(given) if name and name not in known]
    if not new:
        return []
    elsewhere = [name for other, seen in names.items() if other.startswith(kind) for name in seen]
    names[key] = (known + new)[-_NAMES_KEPT:]
    return [name for name in new if known and name not in elsewhere]
