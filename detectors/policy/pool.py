"""The watches of one deployment that are tested together and saved as one, and the start of their round."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from detectors.findings import Finding
from detectors.observation import Metric
from detectors.policy import transitions
from detectors.policy.budget import Allocation, Share
from detectors.policy.case import Phase
from detectors.policy.inputs import WatchView
from detectors.policy.round import Round
from detectors.policy.schedule import schedule_for
from detectors.policy.served_names import follow_names
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState, WatchState
from detectors.policy.stored import Stored
from detectors.policy.thresholds import LOSS_SHARE, RESERVE
from detectors.policy.watch import PooledWatch

POOL_SIZE = 20
_NO_SHARE = Share(panel_size=0, per_cycle=0, cost=0)


@dataclass
class PoolPolicy(PoolState, Stored):
    def begin(
        self,
        views: Sequence[WatchView],
        allocation: Allocation,
        settings: Settings,
        now: float,
        left: float,
        incident_elsewhere: bool = False,
    ) -> Round:
        """Choose a round's replays. `left` is what remains of today's cap."""
        schedule = schedule_for(views, allocation, settings, self.last_round, now, left)
        self.cycle += schedule.elapsed
        self.last_round = now
        watches = [self._watch(view, allocation, settings) for view in views]
        notices = []
        for watch in watches:
            transitions.follow_logs(watch)
            notices += follow_names(watch, "logs", watch.view.live.models, watch.view.live.fingerprints)
        self._follow_deployment(watches, incident_elsewhere)
        loss_limit = self._loss_share(watches, allocation, schedule.elapsed / settings.cycles_per_day)
        return Round(
            self,
            watches,
            settings,
            schedule,
            allocation.threshold,
            left,
            loss_limit * settings.daily_cap,
            notices,
        )

    def follow(self, watch: int, incident: Finding | None) -> None:
        """Agree with the record of incidents, which people act on and which outlives unreadable state."""
        transitions.follow_record(self.watches.setdefault(watch, WatchState()), incident, self.cycle)

    def in_question(self, watch: int) -> set[Metric]:
        """The metrics whose baselines an open case may need. Only an incident needs a judge's."""
        state = self.watches[watch]
        metrics = (set(state.case.changes) or set(Metric) - {Metric.JUDGED}) if state.case else set()
        return metrics | {Metric.REJECTED} if state.rejections else metrics

    def _watch(self, view: WatchView, allocation: Allocation, settings: Settings) -> PooledWatch:
        self.watches.setdefault(view.id, WatchState())
        if view.accepted:
            transitions.accept(self, view)
        share = allocation.shares.get(view.id, _NO_SHARE)
        return PooledWatch(view, self.watches[view.id], share, settings, self.cycle)

    def _follow_deployment(self, watches: Sequence[PooledWatch], incident_elsewhere: bool) -> None:
        """A new upstream incident on one route is a reason to look at the others."""
        incident = incident_elsewhere or any(watch.state.paged_upstream for watch in watches)
        if incident and not self.upstream_incident:
            for watch in watches:
                if watch.phase is Phase.CALM:
                    watch.start_short_surge("incident")
        self.upstream_incident = incident

    def _loss_share(self, watches: Sequence[PooledWatch], allocation: Allocation, days: float) -> float:
        """Calls that bring no reply may take the pool's own part of the cap, and none of the others'."""
        ours = sum(watch.share.spending for watch in watches) / (allocation.spending or 1)
        self.debt = max(self.debt - ours * (1 - RESERVE) * days, 0) if ours else 0
        return ours * LOSS_SHARE - self.debt if ours else math.inf
