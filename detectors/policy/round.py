"""One round of a pool: the replays to send, and what follows from their results."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np

from detectors.change.cusum import Cusum
from detectors.change.ranks import Floats
from detectors.findings import Finding
from detectors.policy import announcements, expenses, failures, pacing, transitions
from detectors.policy.budget import Allocation, Funds, Share
from detectors.policy.case import PAST_HOLD, UPSTREAM, Phase
from detectors.policy.inputs import DeploymentView, Miss, ObservedReply, ProbeView, ReplayResult, WatchView
from detectors.policy.memory import Memory, values_of
from detectors.policy.panel_renewal import to_retire
from detectors.policy.schedule import schedule_for
from detectors.policy.served_names import follow_names
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState, WatchState
from detectors.policy.status import WatchStatus, statuses_of
from detectors.policy.thresholds import LOSS_SHARE, RESERVE
from detectors.policy.watch import PooledWatch

_NO_SHARE = Share(panel_size=0, per_cycle=0, cost=0)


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


class Round:
    """`probes` are to be sent in order. Calls that bring no reply may cost up to `loss_limit`.

    If it is `on_trial`, the last round brought no reply, and the other probes wait for the first one's.
    """

    def __init__(
        self,
        pool: PoolState,
        views: Sequence[WatchView],
        allocation: Allocation,
        settings: Settings,
        now: float,
        funds: Funds,
        deployment: DeploymentView,
    ) -> None:
        self._pool, self._allocation, self._settings = pool, allocation, settings
        self._schedule = schedule_for(views, allocation, settings, pool.last_round, now, funds.left)
        pool.cycle += self._schedule.elapsed
        pool.last_round = now
        self._watches = [self._watch(view, now) for view in views]
        self._findings: list[Finding] = []
        for watch in self._watches:
            live = watch.view.live
            transitions.follow_logs(watch)
            self._findings += follow_names(watch, "logs", live.models, live.fingerprints)
        self._follow_deployment(deployment)

        planned, self._unfunded = pacing.plan(self._watches, self._schedule, pool.sums.peak, funds)
        self.loss_limit = self._loss_share() * settings.daily_cap
        self.on_trial = bool(pool.outage.rounds)
        self._planned = pacing.after_failures(planned, pool.outage, self.loss_limit)
        self.probes = [probe for _, probe in self._planned]

    def finish(self, results: Sequence[ReplayResult], now: float, lost: float = 0) -> RoundResult:
        """Take one result for each of `probes`, in the same order. Failures tend to finish last.

        `lost` is what the calls that brought no reply have cost.
        """
        pool, watches = self._pool, self._watches
        pool.debt += lost / self._settings.daily_cap
        peaks_before = {watch: watch.state.peak for watch in watches}
        alarmed = self._record(self._count(results), now)
        transitions.raise_alarms(peaks_before, pool.sums, alarmed)
        self._findings += transitions.advance(watches)
        for watch in watches:
            self._findings += announcements.announce(watch)

        retired = {probe.id for watch in watches for probe in to_retire(watch, now)}
        rewritten = [probe for watch in watches if watch.rewritten for probe in watch.probes]
        changed = [probe for probe in dict.fromkeys(self.probes + rewritten) if probe.id not in retired]
        surging = self._wants_early_round(results)
        next_round = (pool.last_round or now) + pacing.cycles_to_wait(watches, surging) * self._settings.every
        statuses = partial(statuses_of, watches, self._allocation.threshold, pool.outage)
        return RoundResult(self._findings, sorted(retired), changed, next_round, surging, statuses)

    def _watch(self, view: WatchView, now: float) -> PooledWatch:
        self._pool.watches.setdefault(view.id, WatchState())
        if view.accepted:
            transitions.accept(self._pool, view)
        share = self._allocation.shares.get(view.id, _NO_SHARE)
        return PooledWatch(view, self._pool.watches[view.id], share, self._settings, self._pool.cycle, now)

    def _follow_deployment(self, deployment: DeploymentView) -> None:
        """A trip is a reason to look at every route, and so is a new upstream incident on one of them."""
        if deployment.trip and deployment.trip.onset != self._pool.trip_seen:
            self._pool.trip_seen = deployment.trip.onset
            transitions.follow_trip(self._watches, deployment.trip)
        incident = deployment.has_incident or any(watch.state.paged_upstream for watch in self._watches)
        if incident and not self._pool.upstream_incident:
            for watch in self._watches:
                if watch.phase is Phase.CALM:
                    watch.start_short_surge("incident")
        self._pool.upstream_incident = incident

    def _loss_share(self) -> float:
        """Calls that bring no reply may take the pool's own part of the cap, and none of the others'."""
        pool, days = self._pool, self._schedule.elapsed / self._settings.cycles_per_day
        ours = sum(watch.share.spending for watch in self._watches) / (self._allocation.spending or 1)
        pool.debt = max(pool.debt - ours * (1 - RESERVE) * days, 0) if ours else 0
        return ours * LOSS_SHARE - pool.debt if ours else math.inf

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

    def _record(self, by_watch: dict[PooledWatch, failures.Results], now: float) -> list[Cusum]:
        """Give the replies to their probes' memories and their evidence to the sums; say which alarm."""
        pool = self._pool
        in_outage = failures.follow_outage(pool, list(chain(*by_watch.values())), len(self.probes))
        answered = {
            watch for watch, results in by_watch.items() if failures.answers_a_rejected_probe(results)
        }
        evidence: dict[Cusum, list[Floats]] = {}
        for watch, results in by_watch.items():
            replies = failures.usable_replies(watch, results, pool.replies, now, in_outage)
            if not replies:
                continue
            state, phase = watch.state, watch.phase
            state.last_reply = watch.cycle
            models, fingerprints = [r.model for _, r in replies], [r.fingerprint for _, r in replies]
            self._findings += follow_names(watch, "replays", models, fingerprints)
            evidence[state.sums] = [_remember(watch, memory, reply, now) for memory, reply in replies]
            if phase is Phase.CALM:
                evidence.setdefault(pool.sums, []).extend(evidence[state.sums])
        allowance = math.exp(-self._allocation.threshold)
        alarmed = [sums for sums, rows in evidence.items() if sums.take_round(np.array(rows), now, allowance)]
        for watch in self._watches:
            if watch.state.sums in evidence:
                watch.state.peak = watch.state.sums.peak
            self._findings += failures.review_rejections(watch, watch in answered)
        return alarmed

    def _wants_early_round(self, results: Sequence[ReplayResult]) -> bool:
        if self._pool.outage.is_certain or not any(map(_was_sent, results)):
            return False
        peak = self._pool.sums.peak
        return any(pacing.wants_early_round(watch, self._schedule, peak) for watch in self._watches)


def _was_sent(result: ReplayResult) -> bool:
    return not isinstance(result, Miss) or result.reason not in ("unfunded", "unsent")


def _remember(watch: PooledWatch, memory: Memory, reply: ObservedReply, now: float) -> Floats:
    seen, phase = reply.observation, watch.phase
    # For an alarm, any change of the text is a hint, so its spaces count too.
    evidence = memory.history.add(seen.fault, len(reply.text) if reply.text else seen.length, reply.text)
    values = values_of(seen, memory.history.unusual)
    if phase is Phase.CALM:
        expenses.add_reply(watch, memory, values, now)
        memory.add_calm(values, now)
    elif phase in PAST_HOLD:
        memory.add_fresh(values, reply.host, towards_recovery=phase in UPSTREAM)
    return evidence
