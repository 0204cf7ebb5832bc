"""Sorts a round's outcomes into evidence about the model, and faults of the endpoint, a route or a probe."""

from detectors.policy import rejections
from detectors.policy.inputs import Miss, ObservedReply, Rejection, ReplayResult
from detectors.policy.member import Member
from detectors.policy.memory import Memory
from detectors.policy.misses import MOST_ERRORS, SET_ASIDE_AFTER, Outage
from detectors.policy.state import PoolState

Results = list[tuple[Memory, ReplayResult]]


def follow_outage(pool: PoolState, results: Results, planned: int) -> bool:
    """Whether this round only found an earlier outage still going on, which is no route's fault."""
    earlier = pool.outage
    if not all(isinstance(outcome, Miss) for _, outcome in results):
        pool.outage = Outage()
        return False
    if any(not memory.set_aside for memory, _ in results):
        bad_key = any(outcome == Miss("bad key") for _, outcome in results)
        pool.outage = Outage(earlier.rounds + 1, earlier.replays + planned, bad_key)
    return bool(earlier.rounds)


def sort_out(
    member: Member, results: Results, pool_replies: int, now: float, in_outage: bool
) -> list[tuple[Memory, ObservedReply]]:
    """Note the rejections and errors, and return the replies that count as evidence."""
    replies = [(memory, outcome) for memory, outcome in results if isinstance(outcome, ObservedReply)]
    for memory, outcome in results:
        if isinstance(outcome, Rejection):
            rejections.note(member, memory, outcome, now)
        _follow_probe(member, memory, outcome, pool_replies)
    counted = [(memory, outcome) for memory, outcome in results if not memory.set_aside]
    if not in_outage:
        member.state.misses.add([isinstance(outcome, Miss) for _, outcome in counted])
    errors = sum(outcome in (Miss("error"), Miss("bad key")) for _, outcome in counted)
    if errors > MOST_ERRORS * len(counted):
        return []
    if (case := member.state.case) and member.cycle >= case.ready:
        case.errors += errors
        case.replies += len(replies)
    return replies


def was_rejected_until_now(result: tuple[Memory, ReplayResult]) -> bool:
    memory, outcome = result
    return bool(memory.rejections) and isinstance(outcome, ObservedReply)


def _follow_probe(member: Member, memory: Memory, outcome: ReplayResult, pool_replies: int) -> None:
    """Count the failures that are the probe's own. Rejections of one that was once taken are not."""
    if isinstance(outcome, ObservedReply):
        for other in member.memories if memory.set_aside else ():
            other.failures = min(other.failures, SET_ASIDE_AFTER - 1)  # What was mended may help them too.
        memory.accepted += 1
        memory.rejections = memory.failures = 0
    elif isinstance(outcome, Rejection):
        memory.failures = 0 if memory.accepted else memory.failures + 1
    elif pool_replies > memory.failed_after:
        memory.failures, memory.failed_after = memory.failures + 1, pool_replies
