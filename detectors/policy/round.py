"""One round of a pool: the replays to send, and what follows from their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from detectors.change.ranks import Floats
from detectors.findings import Finding
from detectors.policy import news, pacing, recovery, rejections, statement, verdicts
from detectors.policy.inputs import Miss, ObservedReply, ProbeView, ReplayResult
from detectors.policy.member import Member
from detectors.policy.memory import Memory, count, values_of
from detectors.policy.misses import Outage
from detectors.policy.outcomes import Results, follow_outage, sort_out, was_rejected_until_now
from detectors.policy.renewal import to_retire
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState
from detectors.policy.status import WatchStatus, status_of

_JOLT = 4  # A rise of the sums in one round that chance seldom gives.


@dataclass
class RoundResult:
    findings: list[Finding]
    retire: list[int]
    changed: list[ProbeView]  # Those whose memory is to be saved.
    next_round: float
    surging: bool
    _members: Sequence[Member]
    _threshold: float
    _outage: Outage

    @cached_property
    def statuses(self) -> dict[int, WatchStatus]:
        return {member.watch.id: status_of(member, self._threshold, self._outage) for member in self._members}


@dataclass
class Round:
    _pool: PoolState
    _members: Sequence[Member]
    _settings: Settings
    _threshold: float
    _elapsed: float
    _left: float
    loss_limit: float  # What its calls that bring no reply may cost.
    _findings: list[Finding]

    def __post_init__(self) -> None:
        self._planned, self._unfunded = pacing.plan(
            self._members, self._elapsed, self._pool.sums.peak, self._left
        )
        # If the last round brought no reply, the first probe is a trial, and the others wait for its reply.
        self.on_trial = bool(self._pool.outage.rounds)
        if self.loss_limit <= 0:  # What is known to be failing waits until its losses are earned back.
            down = self._pool.outage.is_certain
            self._planned = [each for each in self._planned if not (down or each[0].state.misses.too_many)]
        if self.on_trial and self._planned:
            longest_unsent = min(
                self._planned, key=lambda pair: (pair[1].memory.set_aside, pair[1].memory.turn)
            )
            self._planned.insert(0, self._planned.pop(self._planned.index(longest_unsent)))
        self.probes = [probe for _, probe in self._planned]

    def finish(self, outcomes: Sequence[ReplayResult], now: float, lost: float = 0) -> RoundResult:
        """Take one outcome for each of `probes`, in the same order. Failures tend to finish last.

        `lost` is what the calls that brought no reply have cost.
        """
        self._pool.debt += lost / self._settings.daily_cap
        peaks = {member: member.state.peak for member in self._members}
        self._record(outcomes, now)
        self._raise_alarms(peaks)
        for member in self._members:
            if member.state.case and member.state.case.cause:
                self._findings += recovery.review(member, member.state.case)
        self._findings += verdicts.judge(self._members)
        for member in self._members:
            self._findings += statement.announce(member)

        sent = any(not isinstance(outcome, Miss) or outcome.was_sent for outcome in outcomes)
        retired = {probe.id for member in self._members for probe in _retired(member, now)}
        touched = [*self.probes, *(p for m in self._members if m.rewritten for p in m.watch.probes)]
        changed = [probe for probe in dict.fromkeys(touched) if probe.id not in retired]
        peak = self._pool.sums.peak
        hopeful = sent and not self._pool.outage.is_certain
        surging = hopeful and any(pacing.wants_haste(member, peak) for member in self._members)
        next_round = (self._pool.last_round or now) + self._cycles_to_wait(surging) * self._settings.every
        return RoundResult(
            self._findings,
            sorted(retired),
            changed,
            next_round,
            surging,
            self._members,
            self._threshold,
            self._pool.outage,
        )

    def _record(self, outcomes: Sequence[ReplayResult], now: float) -> None:
        by_member = self._count(outcomes)
        in_outage = follow_outage(self._pool, list(chain.from_iterable(by_member.values())), len(self.probes))
        relieved = {m for m, results in by_member.items() if any(map(was_rejected_until_now, results))}
        calm = []
        for member, results in by_member.items():
            replies = sort_out(member, results, self._pool.replies, now, in_outage)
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
        for member in self._members:
            self._findings += rejections.review(member, member in relieved)

    def _count(self, outcomes: Sequence[ReplayResult]) -> dict[Member, Results]:
        """The outcomes of what was sent."""
        by_member: dict[Member, Results] = {}
        for (member, probe), outcome in zip(self._planned, outcomes, strict=True):
            if outcome == Miss("unfunded"):
                self._unfunded.add(member)
            elif outcome != Miss("unsent"):
                self._pool.replays += 1
                self._pool.replies += isinstance(outcome, ObservedReply)
                member.state.sent += 1
                probe.memory.sent += 1
                probe.memory.turn = self._pool.replays
                by_member.setdefault(member, []).append((probe.memory, outcome))
        for member in self._unfunded - by_member.keys():
            member.state.unfunded = member.cycle, self._settings.daily_cap
        return by_member

    def _raise_alarms(self, peaks_before: dict[Member, float]) -> None:
        pooled = self._pool.sums
        shared = pooled.peak > self._threshold
        for member in self._members:
            state = member.state
            if state.peak > self._threshold:
                member.suspect(state.sums.onset).alarmed = True
            elif state.peak - peaks_before[member] > _JOLT:  # No alarm yet, but the hold can start.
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


def _remember(member: Member, memory: Memory, reply: ObservedReply, now: float) -> Floats:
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


def _retired(member: Member, now: float) -> list[ProbeView]:
    # If the provider takes none of them, they stay, to show when it does.
    some_taken = any(memory.accepted for memory in member.memories)
    aside = (probe for probe in member.watch.probes if probe.memory.set_aside and not probe.pinned)
    useless = [probe for probe in aside if some_taken and not probe.memory.accepted]
    if member.state.case or member.state.rejections:
        return useless  # The others are witnesses.
    if not member.share.per_cycle:
        return useless  # It is not replayed for now, and will need its panel when it is.
    return useless + to_retire(member.watch, member.share.panel_size, now, member.settings)
