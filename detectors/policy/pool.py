"""The watches of one deployment that are tested together, and saved as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.findings import Finding
from detectors.observation import Metric
from detectors.policy import transitions
from detectors.policy.budget import Allocation, Funds
from detectors.policy.inputs import DeploymentView, WatchView
from detectors.policy.round import Round
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState, WatchState
from detectors.stored import Stored

POOL_SIZE = 20


@dataclass
class PoolPolicy(PoolState, Stored):
    def begin(
        self,
        views: Sequence[WatchView],
        allocation: Allocation,
        settings: Settings,
        now: float,
        funds: Funds,
        deployment: DeploymentView | None = None,
    ) -> Round:
        """Choose a round's replays."""
        return Round(self, views, allocation, settings, now, funds, deployment or DeploymentView())

    def follow(self, watch: int, incident: Finding | None) -> None:
        """Agree with the record of incidents, which people act on and which outlives unreadable state."""
        transitions.follow_incident(self.watches.setdefault(watch, WatchState()), incident, self.cycle)

    def in_question(self, watch: int) -> set[Metric]:
        """The metrics whose baselines an open case may need. Only an incident needs a judge's."""
        state = self.watches[watch]
        metrics = (set(state.case.changes) or set(Metric) - {Metric.JUDGED}) if state.case else set()
        return metrics | {Metric.REJECTED} if state.rejections else metrics
