"""One round of a pool: the replays to send, and what follows from their results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import chain
from operator import add

from detectors.change.ranks import Floats
from detectors.findings import Finding
from detectors.policy import announcements, failures, pacing, transitions
from detectors.policy.case import PAST_HOLD, UPSTREAM, Phase
from detectors.policy.inputs import Miss, ObservedReply, ProbeView, ReplayResult
from detectors.policy.memory import Memory, values_of
from detectors.policy.renewal import to_retire
from detectors.policy.schedule import Schedule
from detectors.policy.served_names import follow_names
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState
from detectors.policy.status import WatchStatus, statuses_of
from detectors.policy.watch import PooledWatch


@dataclass
class RoundResult:
    findings: list[Finding]
    retire: list[int]
    changed: list[ProbeView]  # Those whose memory is to be saved.
    next_round: float
    surging: bool
    _statuses: Callable[[], dict[int, WatchStatus]]

    @cached_property
    def statuses(self) -> dict[int, WatchStatus]:
        """Worked out on demand, since simulations seldom ask."""
        return self._statuses()


@dataclass
class Round:
    _pool: PoolState
    _watches: Sequence[PooledWatch]
    _settings: Settings
    _schedule: Schedule
    _threshold: float
    _left: float
    loss_limit: float  # What its calls that bring no reply may cost.
    _findings: list[Finding]

    def __post_init__(self) -> None:
        pool = self._pool
        planned, self._unfunded = pacing.plan(self._watches, self._schedule, pool.sums.peak, self._left)
        self._planned = pacing.after_failures(planned, pool.outage, self.loss_limit)
        self.probes = [probe for _, probe in self._planned]
        # If the last round brought no reply, the first probe is a trial, and the others wait for its reply.
        self.on_trial = bool(pool.outage.rounds)

    def finish(self, results: Sequence[ReplayResult], now: float, lost: float = 0) -> RoundResult:
        """Take one result for each of `probes`, in the same order. Failures tend to finish last.

        `lost` is what the calls that brought no reply have cost.
        """
        pool, watches = self._pool, self._watches
        pool.debt += lost / self._settings.daily_cap
        peaks_before = {watch: watch.state.peak for watch in watches}
        self._record(self._count(results), now)
        transitions.raise_alarms(peaks_before, pool.sums, self._threshold)
        self._findings += transitions.advance(watches)
        for watch in watches:
            self._findings += announcements.announce(watch)

        retired = {probe.id for watch in watches for probe in to_retire(watch, now)}
        rewritten = [probe for watch in watches if watch.rewritten for probe in watch.probes]
        changed = [probe for probe in dict.fromkeys(self.probes + rewritten) if probe.id not in retired]
        surging = self._wants_haste(results)
        next_round = (pool.last_round or now) + pacing.cycles_to_wait(watches, surging) * self._settings.every
        statuses = partial(statuses_of, watches, self._threshold, pool.outage)
        return RoundResult(self._findings, sorted(retired), changed, next_round, surging, statuses)

    def _count(self, results: Sequence[ReplayResult]) -> dict[PooledWatch, failures.Results]:
        """The results of what was sent."""
        by_watch: dict[PooledWatch, failures.Results] = {}
        for (watch, probe), result in zip(self._planned, results, strict=True):
            if _was_sent(result):
                self._pool.replays += 1
                self._pool.replies += isinstance(result, ObservedReply)
                watch.state.sent += 1
                probe.memory.sent += 1
                probe.memory.turn = self._pool.replays
                by_watch.setdefault(watch, []).append((probe.memory, result))
            elif result == Miss("unfunded"):
                self._unfunded.add(watch)
        for watch in self._unfunded - by_watch.keys():
            watch.state.unfunded = watch.cycle, self._settings.daily_cap
        return by_watch

    def _record(self, by_watch: dict[PooledWatch, failures.Results], now: float) -> None:
        """Give the replies to their probes' memories, and their evidence to the sums."""
        pool = self._pool
        in_outage = failures.follow_outage(pool, list(chain(*by_watch.values())), len(self.probes))
        answered = {
            watch for watch, results in by_watch.items() if failures.answers_a_rejected_probe(results)
        }
        calm = []
        for watch, results in by_watch.items():
            replies = failures.usable_replies(watch, results, pool.replies, now, in_outage)
            if not replies:
                continue
            state, phase = watch.state, watch.phase
            state.last_reply = watch.cycle
            models, fingerprints = [r.model for _, r in replies], [r.fingerprint for _, r in replies]
            self._findings += follow_names(watch, "replays", models, fingerprints)
            evidence = reduce(add, (_remember(memory, reply, phase, now) for memory, reply in replies))
            state.sums.add(evidence, now)
            state.peak = state.sums.peak
            if phase is Phase.CALM:
                calm.append(evidence)
        if calm:
            pool.sums.add(reduce(add, calm), now)
        for watch in self._watches:
            self._findings += failures.review_rejections(watch, watch in answered)

    def _wants_haste(self, results: Sequence[ReplayResult]) -> bool:
        if self._pool.outage.is_certain or not any(map(_was_sent, results)):
            return False
        peak = self._pool.sums.peak
        return any(pacing.wants_haste(watch, self._schedule, peak) for watch in self._watches)


def _was_sent(result: ReplayResult) -> bool:
    return not isinstance(result, Miss) or result.reason not in ("unfunded", "unsent")


def _remember(memory: Memory, reply: ObservedReply, phase: Phase, now: float) -> Floats:
    seen = reply.observation
    evidence = memory.history.add(seen.failed, seen.length, reply.text)
    values = values_of(seen, memory.history.unusual)
    if phase is Phase.CALM:
        memory.add_calm(values, now)
    elif phase in PAST_HOLD:
        memory.add_fresh(values, reply.host, towards_recovery=phase in UPSTREAM)
    return evidence
