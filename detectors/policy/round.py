"""One round of a pool: the replays to send, and what follows from their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from detectors.change.ranks import Floats
from detectors.findings import Finding
from detectors.policy import news, pacing, recovery, rejections, statement, verdicts
from detectors.policy.member import Member
from detectors.policy.memory import Memory, count, values_of
from detectors.policy.renewal import to_retire
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState
from detectors.policy.status import Status, status_of
from detectors.policy.views import Miss, Outcome, Probe, Rejection, Reply

_MOST_ERRORS = 0.3  # In a round with more, the replies that did arrive are no fair sample.
_JOLT = 4  # A rise of the sums in one round that chance seldom gives.


@dataclass
class Result:
    findings: list[Finding]
    retire: list[int]
    changed: list[Probe]  # Those whose memory is to be saved.
    dropped: list[int]  # Watches whose incident ends because a new epoch took its baseline.
    next_round: float
    surging: bool
    _members: Sequence[Member]
    _threshold: float

    @cached_property
    def statuses(self) -> dict[int, Status]:
        return {member.watch.id: status_of(member, self._threshold) for member in self._members}


@dataclass
class Round:
    _pool: PoolState
    _members: Sequence[Member]
    _settings: Settings
    _threshold: float
    _elapsed: float
    _left: float
    _findings: list[Finding]
    _dropped: list[int]

    def __post_init__(self) -> None:
        self._planned = pacing.plan(self._members, self._elapsed, self._pool.sums.peak, self._left)
        self.probes = [probe for _, probe in self._planned]

    def finish(self, outcomes: Sequence[Outcome], now: float) -> Result:
        """Take one outcome for each of `probes`, in the same order. Failures tend to finish last."""
        peaks = {member: member.state.peak for member in self._members}
        self._record(outcomes, now)
        self._raise_alarms(peaks)
        for member in self._members:
            if member.state.case and member.state.case.cause:
                recovery.review(member, member.state.case)
        self._findings += verdicts.judge(self._members)
        for member in self._members:
            self._findings += statement.announce(member)

        sent = any(outcome != Miss("unsent") for outcome in outcomes)
        retired = {probe.id for member in self._members for probe in _retired(member, now)}
        touched = [*self.probes, *(p for m in self._members if m.rewritten for p in m.watch.probes)]
        changed = [probe for probe in dict.fromkeys(touched) if probe.id not in retired]
        peak = self._pool.sums.peak
        surging = sent and any(pacing.wants_haste(member, peak) for member in self._members)
        next_round = (self._pool.last_round or now) + self._cycles_to_wait(surging) * self._settings.every
        return Result(
            self._findings,
            sorted(retired),
            changed,
            self._dropped,
            next_round,
            surging,
            self._members,
            self._threshold,
        )

    def _record(self, outcomes: Sequence[Outcome], now: float) -> None:
        by_member: dict[Member, list[tuple[Memory, Outcome]]] = {}
        for (member, probe), outcome in zip(self._planned, outcomes, strict=True):
            if not (isinstance(outcome, Miss) and outcome.reason == "unsent"):
                self._pool.replays += 1
                member.state.sent += 1
                probe.memory.sent += 1
                probe.memory.turn = self._pool.replays
                by_member.setdefault(member, []).append((probe.memory, outcome))
        calm = []
        for member, results in by_member.items():
            replies = _sort_out(member, results, now)
            rejections.review(member, answered=bool(replies))
            if not replies:
                continue
            member.state.last_reply = member.cycle
            models, prints = [r.model for _, r in replies], [r.fingerprint for _, r in replies]
            self._findings += news.read_names(member, "replays", models, prints)
            first, *rest = (_remember(member, memory, reply, now) for memory, reply in replies)
            evidence = sum(rest, first)
            member.state.sums.add(evidence, now)
            member.state.peak = member.state.sums.peak
            if member.state.case is None:
                calm.append(evidence)
        if calm:
            self._pool.sums.add(sum(calm[1:], calm[0]), now)

    def _raise_alarms(self, peaks_before: dict[Member, float]) -> None:
        pooled = self._pool.sums
        shared = pooled.peak > self._threshold
        for member in self._members:
            state = member.state
            if state.peak > self._threshold:
                member.suspect(state.sums.onset).alarmed = True
            elif not self._settings.paced and state.peak - peaks_before[member] > _JOLT:
                # No surge can follow within this cycle, so the hold starts without waiting for one.
                member.suspect(state.sums.onset)
            if shared and member.watch.probes and (state.case is None or state.case.opened == member.cycle):
                member.suspect(pooled.onset).shared = True
        if shared:
            pooled.reset()

    def _cycles_to_wait(self, surging: bool) -> float:
        cases = [member.state.case for member in self._members if member.state.case]
        holds = [case.ready - self._pool.cycle for case in cases if case.ready > self._pool.cycle]
        # A hair more than a hold, so that rounding does not cost another round.
        return min([1 / pacing.SURGE_ROUNDS_PER_CYCLE if surging else 1, *(hold + 1e-4 for hold in holds)])


def _sort_out(
    member: Member, results: list[tuple[Memory, Outcome]], now: float
) -> list[tuple[Memory, Reply]]:
    """Note the rejections and errors, and return the replies that count as evidence."""
    replies = []
    for memory, outcome in results:
        if isinstance(outcome, Rejection):
            rejections.note(member, memory, outcome, now)
        elif isinstance(outcome, Reply):
            memory.accepted += 1
            memory.rejections = 0
            replies.append((memory, outcome))
    errors = sum(isinstance(outcome, Miss) and outcome.reason == "error" for _, outcome in results)
    if errors > _MOST_ERRORS * len(results):
        return []
    if (case := member.state.case) and member.cycle >= case.ready:
        case.errors += errors
        case.replies += len(replies)
    return replies


def _remember(member: Member, memory: Memory, reply: Reply, now: float) -> Floats:
    seen, case = reply.observation, member.state.case
    evidence = memory.history.add(seen.failed, seen.length, reply.text)
    values = values_of(seen, memory.history.unusual)
    if case is None:
        memory.add_calm(values, now)
    elif member.cycle >= case.ready:
        memory.add_fresh(values, reply.host)
        if case.cause == "upstream":
            count(memory.lately, values)
    return evidence


def _retired(member: Member, now: float) -> list[Probe]:
    unusable = [probe for probe in member.watch.probes if probe.memory.unusable and not probe.pinned]
    if member.state.case or member.state.rejections:
        return unusable  # The others are witnesses.
    return unusable + to_retire(member.watch, member.share.panel_size, now, member.settings)
