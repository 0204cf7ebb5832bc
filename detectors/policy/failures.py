"""Replays that bring no reply: an outage, a failing route, a few bad probes, or requests now rejected."""

from detectors.findings import Change, Finding
from detectors.observation import Metric
from detectors.policy import transitions
from detectors.policy.case import INCIDENTS, PAST_HOLD
from detectors.policy.inputs import Miss, ObservedReply, Rejection, ReplayResult
from detectors.policy.memory import Memory
from detectors.policy.state import Outage, PoolState, Rejections
from detectors.policy.thresholds import MOST_ERRORS, REPEATED_REJECTIONS, SET_ASIDE_AFTER
from detectors.policy.watch import PooledWatch

Results = list[tuple[Memory, ReplayResult]]
_ERRORS = (Miss("error"), Miss("bad key"))


def follow_outage(pool: PoolState, results: Results, planned: int) -> bool:
    """Whether this round only found an earlier outage still going on, which is no route's fault."""
    earlier = pool.outage
    if not all(isinstance(result, Miss) for _, result in results):
        pool.outage = Outage()
        return False
    if any(not memory.set_aside for memory, _ in results):
        bad_key = any(result == Miss("bad key") for _, result in results)
        pool.outage = Outage(earlier.rounds + 1, earlier.replays + planned, bad_key)
    return bool(earlier.rounds)


def usable_replies(
    watch: PooledWatch, results: Results, pool_replies: int, now: float, in_outage: bool
) -> list[tuple[Memory, ObservedReply]]:
    """Note the rejections and errors, and return the replies that count as evidence."""
    for memory, result in results:
        if isinstance(result, ObservedReply):
            _note_reply(watch, memory)
        elif isinstance(result, Rejection):
            _note_rejection(watch, memory, result, now)
        elif pool_replies > memory.failed_after:  # Others were answered, so the failure is the probe's own.
            memory.failures, memory.failed_after = memory.failures + 1, pool_replies
    counted = [result for memory, result in results if not memory.set_aside]
    if not in_outage:
        watch.state.lost.add([isinstance(result, Miss) for result in counted])
    errors = sum(result in _ERRORS for result in counted)
    if errors > MOST_ERRORS * len(counted):
        return []
    replies = [(memory, result) for memory, result in results if isinstance(result, ObservedReply)]
    if watch.phase in PAST_HOLD:
        watch.case.errors += errors
        watch.case.replies += len(replies)
    return replies


def _note_reply(watch: PooledWatch, memory: Memory) -> None:
    if memory.set_aside:  # What was fixed may help the others too.
        for other in watch.memories:
            other.failures = min(other.failures, SET_ASIDE_AFTER - 1)
    memory.accepted += 1
    memory.rejections = memory.failures = 0


def _note_rejection(watch: PooledWatch, memory: Memory, rejection: Rejection, now: float) -> None:
    """It is the probe's own failure, unless the provider once took that very request."""
    memory.rejections += 1
    memory.failures = 0 if memory.accepted else memory.failures + 1
    if memory.accepted:
        found = watch.state.rejections = watch.state.rejections or Rejections(watch.cycle, now)
        found.parameter = rejection.parameter or found.parameter
        found.status, found.filtered = rejection.status, rejection.filtered


def answers_a_rejected_probe(results: Results) -> bool:
    return any(memory.rejections and isinstance(result, ObservedReply) for memory, result in results)


def review_rejections(watch: PooledWatch, answered: bool) -> list[Finding]:
    """Confirm or end them. `answered` says whether a rejected probe has just had a reply."""
    found = watch.state.rejections
    if found is None:
        return []
    proven = [memory for memory in watch.memories if memory.accepted]
    streaks = [memory.rejections for memory in proven if memory.rejections]
    if not streaks:
        watch.state.rejections = None
        if found.change and not answered and watch.phase not in INCIDENTS:
            return transitions.drop(watch, "upstream")  # The rejected probes are gone.
    elif watch.rejections_in_doubt and sum(streaks) - len(streaks) >= REPEATED_REJECTIONS:
        share = len(streaks) / len(proven)
        accepted = sum(memory.accepted for memory in proven)
        # Every probe of the panel is counted, not sampled, so the share has no error.
        found.change = Change(Metric.REJECTED, found.onset, 0, share, (share, share), accepted, sum(streaks))
    return []
