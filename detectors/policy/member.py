"""One watch during one round: the caller's view of it, with what the pool remembers."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high

from detectors.change.intervals import Difference
from detectors.change.minimum_effect import harm, minimum
from detectors.observation import RATES, Metric
from detectors.policy.budget import Share
from detectors.policy.inputs import ProbeView, WatchView
from detectors.policy.measure import Effects, fresh_effects
from detectors.policy.memory import Memory, size_of
from detectors.policy.settings import Settings
from detectors.policy.signal import Shift
from detectors.policy.state import Case, WatchState

SURGE_REPLIES = 400


@dataclass(eq=False)
class Member:
    watch: WatchView
    state: WatchState
    share: Share
    settings: Settings
    cycle: float
    runway: float  # How often what is left of the cap would pay for all the probes of the pool.
    rewritten: bool = False  # Whether memories have changed that no replay touched.

    @property
    def memories(self) -> list[Memory]:
        return [probe.memory for probe in self.watch.probes]

    @property
    def witnesses(self) -> list[ProbeView]:
        """The probes that were there before the onset, and so can tell whether the model moved."""
        known = [probe for probe in self.watch.probes if probe.memory.baseline]
        return [probe for probe in known if size_of(probe.memory.baseline) >= 2] or known

    @property
    def warming(self) -> bool:
        usable = [memory for memory in self.memories if not memory.set_aside]
        wanted = max(min(len(usable), self.share.panel_size) / 2, 1)
        return sum(memory.warm for memory in usable) < wanted

    @cached_property
    def effects(self) -> Effects:
        """The fresh replies against the baseline. Not to be read until the round's replies are in."""
        return fresh_effects(self.memories)

    def least(self, metric: Metric) -> float:
        """The minimum effect, widened by what lost replies could fake: time-outs take the long ones."""
        case = self.state.case
        lost = case.errors / (case.errors + case.replies) if case and case.errors else 0
        allowance = max(lost - 0.05, 0) * (2 if metric is Metric.LENGTH else 0.5)
        return minimum(metric, self.settings) + allowance

    def matters(self, metric: Metric, effect: Difference) -> bool:
        return harm(metric, effect.move) >= self.least(metric)

    def standing_shifts(self, case: Case) -> dict[Metric, Shift]:
        """The case's shifts in the logs, less those that have passed or have proved to be small."""
        shifts = self.watch.signal.shifts
        return {
            metric: shift
            for metric, shift in shifts.items()
            if shift.serial == case.logged.get(metric) and self.matters(metric, shift.effect)
        }

    def is_usual(self, shift: Shift) -> bool:
        """Whether traffic alone has taken the logs to this level before, as it may do every night."""
        metric = shift.declared.metric
        if metric not in self.state.usual:
            return False
        (low, high), level = self.state.usual[metric], shift.effect
        slack = minimum(metric, self.settings)
        if shift.edited and metric in RATES:  # A page hangs on it, so the sample's own noise must not decide.
            slack += 2 * math.sqrt(level.after * (1 - level.after) / level.count_after)
        return low - slack <= level.after <= high + slack

    def exhausted(self, case: Case) -> bool:
        """Whether a longer surge would add little, since the baseline's own error now rules."""
        baseline = sum(size_of(memory.baseline) for memory in self.memories)
        return case.replies + case.errors >= min(SURGE_REPLIES, 4 * baseline)

    def suspect(self, onset: float) -> Case:
        """Open a case, unless one is still being looked into."""
        case = self.state.case
        if case is None or (case.cause is None and not case.alarmed and self.exhausted(case)):
            case = self.state.case = Case(onset, self.cycle, self.cycle + self.settings.hold)
            end = self._end_of_baseline(onset)
            for memory in self.memories:
                memory.freeze(end)
            self.rewritten = True
            vars(self).pop("effects", None)
        return case

    def _end_of_baseline(self, onset: float) -> float:
        """An onset is a guess. Too early a one must not leave a young watch with nothing to compare with."""
        times = [at for memory in self.memories for at, _ in memory.pending]
        young = not any(memory.baseline for memory in self.memories)
        return max(onset, median_high(times)) if young and times else onset

    def close(self) -> None:
        self.state.case, self.state.peak = None, 0
        self.state.sums.reset()
        for memory in self.memories:
            memory.thaw()
        self.rewritten = True
