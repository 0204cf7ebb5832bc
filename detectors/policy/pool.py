"""The watches of one deployment that are tested together, and saved as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.policy import news
from detectors.policy.budget import Allocation, Share
from detectors.policy.member import Member
from detectors.policy.memory import Memory
from detectors.policy.round import Round
from detectors.policy.settings import Settings
from detectors.policy.state import PoolState, WatchState
from detectors.policy.stored import Stored
from detectors.policy.views import Watch

POOL_SIZE = 20
_NO_SHARE = Share(panel_size=0, per_cycle=0, cost=0)


@dataclass
class Pool(PoolState, Stored):
    def begin(
        self,
        watches: Sequence[Watch],
        allocation: Allocation,
        settings: Settings,
        now: float,
        left: float,
        incident_elsewhere: bool = False,
    ) -> Round:
        """Choose a round's replays. `left` is what remains of today's cap."""
        elapsed = self._advance(settings, now)
        self.watches = {w.id: self.watches.get(w.id) or WatchState(w.epoch) for w in watches}
        dropped = [watch.id for watch in watches if self._follow_epoch(watch)]
        runway = left / (sum(probe.cost for watch in watches for probe in watch.probes) or 1)
        shares = allocation.shares
        members = [
            Member(w, self.watches[w.id], shares.get(w.id, _NO_SHARE), settings, self.cycle, runway)
            for w in watches
        ]
        troubled = incident_elsewhere or any(
            s.stated and s.stated.cause == "upstream" for s in self.watches.values()
        )
        notices = []
        for member in members:
            _forget_other_baselines(member)
            notices += news.read_signal(member)
            if troubled and not self.troubled and member.state.case is None:
                news.start_burst(member, "incident")
        self.troubled = troubled
        return Round(self, members, settings, allocation.threshold, elapsed, left, notices, dropped)

    def accept(self, watch: int) -> None:
        """Take the watch's present behaviour as the new normal."""
        if state := self.watches.get(watch):
            self._start_afresh(watch, state.epoch)

    def _advance(self, settings: Settings, now: float) -> float:
        """Downtime and clock jumps count for little, so they neither end a wait nor save up replays."""
        elapsed = 1.0
        if settings.paced and self.last_round is not None:
            elapsed = min(max((now - self.last_round) / settings.every, 0), 1.5)
        self.cycle += elapsed
        self.last_round = now
        return elapsed

    def _follow_epoch(self, watch: Watch) -> bool:
        """Scores from another scorer cannot be compared. Return whether that ends an incident."""
        state = self.watches[watch.id]
        if state.epoch == watch.epoch:
            return False
        self._start_afresh(watch.id, watch.epoch)
        return state.stated is not None

    def _start_afresh(self, watch: int, epoch: str) -> None:
        old = self.watches[watch]
        self.watches[watch] = WatchState(
            epoch, old.generation + 1, shifts_seen=old.shifts_seen, hard_seen=old.shifts_seen, names=old.names
        )
        self.sums.reset()


def _forget_other_baselines(member: Member) -> None:
    stamp = member.state.stamp
    for probe in member.watch.probes:
        if probe.memory.stamp != stamp:
            probe.memory = Memory(stamp)
            member.rewritten = True
