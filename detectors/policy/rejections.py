"""Requests that the provider used to accept and now answers with HTTP 400."""

from detectors.findings import Change, Finding
from detectors.observation import Metric
from detectors.policy.inputs import Rejection
from detectors.policy.member import Member
from detectors.policy.memory import Memory
from detectors.policy.recovery import drop
from detectors.policy.state import Rejections

_REPEATS = 5  # Rejections of a request that had just been rejected. A stray 400 does not repeat.


def note(member: Member, memory: Memory, rejection: Rejection, now: float) -> None:
    memory.rejections += 1
    if memory.accepted:
        member.state.rejections = member.state.rejections or Rejections(member.cycle, now)
        member.state.rejections.parameter = rejection.parameter or member.state.rejections.parameter


def in_doubt(member: Member) -> bool:
    """Whether it is time to send the rejected requests again."""
    found = member.state.rejections
    return found is not None and found.change is None and member.cycle >= found.since + member.settings.hold


def review(member: Member, relieved: bool) -> list[Finding]:
    """Confirm or end the watch's rejections. `relieved` says whether a rejected probe was just answered."""
    found = member.state.rejections
    if found is None:
        return []
    proven = [memory for memory in member.memories if memory.accepted]
    streaks = [memory.rejections for memory in proven if memory.rejections]
    if not streaks:
        member.state.rejections = None
        if found.change and not relieved and not (member.state.case and member.state.case.cause):
            return drop(member, "upstream")  # The rejected probes are gone.
    elif in_doubt(member) and sum(streaks) - len(streaks) >= _REPEATS:
        share = len(streaks) / len(proven)
        accepted = sum(memory.accepted for memory in proven)
        # Every probe of the panel is counted, not sampled, so the share has no error.
        found.change = Change(Metric.REJECTED, found.onset, 0, share, (share, share), accepted, sum(streaks))
    return []
