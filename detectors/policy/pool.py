"""The watches of one deployment that are tested together, and saved as one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from detectors.findings import Finding
from detectors.observation import Metric
from detectors.policy import news, pacing
from detectors.policy.budget import RESERVE, Allocation, Share
from detectors.policy.inputs import WatchView
from detectors.policy.member import Member
from detectors.policy.memory import Memory
from detectors.policy.round import Round
from detectors.policy.settings import Settings
from detectors.policy.state import Case, PoolState, Rejections, WatchState
from detectors.policy.stored import Stored

POOL_SIZE = 20
_NO_SHARE = Share(panel_size=0, per_cycle=0, cost=0)


@dataclass
class PoolPolicy(PoolState, Stored):
    def begin(
        self,
        watches: Sequence[WatchView],
        allocation: Allocation,
        settings: Settings,
        now: float,
        left: float,
        incident_elsewhere: bool = False,
    ) -> Round:
        """Choose a round's replays. `left` is what remains of today's cap."""
        elapsed = self._advance(settings, now)
        for watch in watches:
            self.watches.setdefault(watch.id, WatchState())
            if watch.accepted:
                self._start_afresh(watch)
        runway = left / (sum(probe.cost for watch in watches for probe in watch.probes) or 1)
        shares = allocation.shares
        members = [
            Member(w, self.watches[w.id], shares.get(w.id, _NO_SHARE), settings, self.cycle, runway)
            for w in watches
        ]
        stated = (member.state.stated for member in members)
        troubled = incident_elsewhere or any(each and each.cause == "upstream" for each in stated)
        notices = []
        for member in members:
            member.rewritten = member.watch.accepted
            notices += news.read_signal(member)
            if troubled and not self.troubled and member.state.case is None:
                news.start_burst(member, "incident")
        self.troubled = troubled
        pace = pacing.affordable_pace(allocation, settings, now, left)
        limit = self._loss_limit(members, allocation, elapsed / settings.cycles_per_day) * settings.daily_cap
        return Round(self, members, settings, allocation.threshold, elapsed * pace, left, limit, notices)

    def follow(self, watch: int, incident: Finding | None) -> None:
        """Agree with the record of incidents, which people act on and which outlives unreadable state."""
        state = self.watches.setdefault(watch, WatchState())
        under_way = (state.case and state.case.cause) or (state.rejections and state.rejections.change)
        if incident is None and state.stated:
            state.stated = state.case = state.rejections = None
        elif incident and not under_way:
            changes = {change.metric: change for change in incident.changes}
            if rejected := changes.pop(Metric.REJECTED, None):
                state.rejections = Rejections(self.cycle, rejected.onset, change=rejected)
            if changes:
                onset = min(change.onset for change in changes.values())
                state.case = Case(onset, self.cycle, self.cycle, cause=incident.cause, changes=changes)
                state.case.reproduced = incident.reproduced
        state.stated = state.stated or incident

    def in_question(self, watch: int) -> set[Metric]:
        """The metrics whose baselines an open case may need. Only an incident needs a judge's."""
        state = self.watches[watch]
        metrics = (set(state.case.changes) or set(Metric) - {Metric.JUDGED}) if state.case else set()
        return metrics | {Metric.REJECTED} if state.rejections else metrics

    def _loss_limit(self, members: Sequence[Member], allocation: Allocation, days: float) -> float:
        """Calls that bring no reply may take the pool's own part of the cap, and none of the others'."""
        ours = sum(member.share.spending for member in members) / (allocation.spending or 1)
        self.debt = max(self.debt - ours * (1 - RESERVE) * days, 0) if ours else 0
        return ours * RESERVE / 2 - self.debt if ours else math.inf

    def _advance(self, settings: Settings, now: float) -> float:
        """Downtime and clock jumps count for little, so they neither end a wait nor save up replays."""
        elapsed = 1.0
        if settings.paced and self.last_round is not None:
            elapsed = min(max((now - self.last_round) / settings.every, 0), 1.5)
        self.cycle += elapsed
        self.last_round = now
        return elapsed

    def _start_afresh(self, watch: WatchView) -> None:
        old = self.watches[watch.id]
        seen = old.shifts_seen
        self.watches[watch.id] = WatchState(shifts_seen=seen, hard_seen=seen, names=old.names)
        self.sums.reset()
        for probe in watch.probes:
            probe.memory = Memory()
