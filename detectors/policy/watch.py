"""One watch during one round: the caller's view of it, with what the pool remembers."""

import math
from dataclasses import dataclass
from functools import cached_property

from detectors.change.effects import Difference
from detectors.change.minimum_effect import harm, is_small, minimum
from detectors.observation import AMOUNTS, MEANINGS, RATES, Metric
from detectors.policy import thresholds
from detectors.policy.budget import Share
from detectors.policy.case import OpenCase, Phase, phase_of
from detectors.policy.differences import Differences, fresh_differences
from detectors.policy.inputs import ProbeView, WatchView
from detectors.policy.live_summary import LoggedChange
from detectors.policy.memory import size_of
from detectors.policy.probe_habits import allowance_for_wavering
from detectors.policy.settings import Settings
from detectors.policy.state import WatchState


@dataclass(eq=False)
class PooledWatch:
    view: WatchView
    state: WatchState
    share: Share
    settings: Settings
    cycle: float
    now: float

    def __post_init__(self) -> None:
        self.id, self.probes = self.view.id, self.view.probes
        self.memories = [probe.memory for probe in self.probes]
        self.rewritten = self.view.accepted  # Whether memories have changed that no replay touched.

    @property
    def phase(self) -> Phase:
        return phase_of(self.state.case, self.cycle)

    @property
    def case(self) -> OpenCase:
        assert self.state.case, "a calm watch has no case"
        return self.state.case

    @property
    def replays_per_day(self) -> float:
        return self.share.per_cycle * self.settings.cycles_per_day

    @property
    def baseline_probes(self) -> list[ProbeView]:
        """The probes that were there before the onset, and so can tell whether the model moved."""
        known = [probe for probe in self.probes if probe.memory.baseline]
        return [probe for probe in known if size_of(probe.memory.baseline) >= 2] or known

    @property
    def warming(self) -> bool:
        usable = [memory for memory in self.memories if not memory.set_aside]
        wanted = max(min(len(usable), self.share.panel_size) / 2, 1)
        return sum(memory.warm for memory in usable) < wanted

    @cached_property
    def differences(self) -> Differences:
        """The fresh replies against the baseline. Not to be read until the round's alarms are raised."""
        return fresh_differences(self.memories)

    @property
    def logged_changes(self) -> dict[Metric, LoggedChange]:
        """The case's changes in the logs, less those that have passed or have proved to be small."""
        return {
            metric: logged
            for metric, logged in self.view.live.changes.items()
            if logged.serial == self.case.logged.get(metric) and self.matters(logged.difference)
        }

    @property
    def surge_is_over(self) -> bool:
        baseline = sum(size_of(memory.baseline) for memory in self.memories)
        times = max(thresholds.SURGE_PER_BASELINE / (1 if self.case.logged else self.case.surge_shared_by), 1)
        most = min(thresholds.SURGE_REPLIES, times * baseline)
        return self.case.replies + self.case.errors >= most

    @property
    def rejections_in_doubt(self) -> bool:
        """Whether it is time to send the rejected requests again."""
        found = self.state.rejections
        return found is not None and found.change is None and self.cycle >= found.since + self.settings.hold

    def minimum(self, metric: Metric) -> float:
        """The minimum effect, widened by what lost replies, or a model that wavers, could fake."""
        case = self.state.case
        lost = case.errors / (case.errors + case.replies) if case and case.errors else 0
        allowance = max(lost - thresholds.LOST_FOR_FREE, 0) * thresholds.WIDENED_BY[MEANINGS[metric].scale]
        if metric is Metric.ANSWERS:
            learnt = [memory.usual.habits.wavers for memory in self.memories if memory.usual.habits]
            allowance += allowance_for_wavering(learnt)
        return minimum(metric, self.settings) + allowance

    def matters(self, difference: Difference) -> bool:
        metric, before, after = difference[:3]
        if metric in AMOUNTS and is_small(metric, math.exp(before), math.exp(after), self.settings):
            return False
        return harm(metric, difference.move) >= self.minimum(metric)

    def is_usual(self, logged: LoggedChange) -> bool:
        """Whether traffic alone has taken the logs to this level before, as it may do every night."""
        level = logged.difference
        if level.metric not in self.state.usual:
            return False
        low, high = self.state.usual[level.metric]
        slack = minimum(level.metric, self.settings)
        if logged.edited and level.metric in RATES:  # A page hangs on it, so noise must not decide.
            slack += thresholds.NOISE * math.sqrt(level.after * (1 - level.after) / level.count_after)
        return low - slack <= level.after <= high + slack

    def note_usual(self, logged: LoggedChange) -> None:
        move = logged.difference
        levels = (*self.state.usual.get(move.metric, ()), move.before, move.after)
        self.state.usual[move.metric] = min(levels), max(levels)

    def once_in(self, cycles: float, kind: str) -> bool:
        """True at most once in so many cycles. The kinds are stored."""
        if self.cycle < self.state.quiet_until.get(kind, 0):
            return False
        self.state.quiet_until[kind] = self.cycle + cycles
        return True

    def start_short_surge(self, reason: str) -> None:
        if self.once_in(self.settings.day, f"burst: {reason}"):
            self.state.short_surge = max(2 * len(self.probes), thresholds.SHORT_SURGE)
