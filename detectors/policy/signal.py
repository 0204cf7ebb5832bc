"""What the live lane tells the pool."""

import math
from dataclasses import dataclass, field, replace

from detectors.change.effects import Moments
from detectors.change.intervals import Difference, unpaired
from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.stored import Stored

_HARD_RISE = 0.2


@dataclass
class Shift:
    """The latest move of one metric in the logs."""

    serial: int
    declared: Change
    edited: bool  # A new revision accounts for it.
    broken_before: float  # The share of hard failures until then.
    broken_at_first: float = 0  # And in the sample that raised the alarm.
    new_kind: bool = False  # A new kind of message accounts for it: nothing that worked has broken.
    fresh: Moments = field(default_factory=Moments)  # From later samples than the one that raised the alarm.
    broken: int = 0  # Hard failures among those.

    @property
    def change(self) -> Change:
        """As declared, brought up to date by what has been sampled since."""
        first = self.declared
        kept = 0 if self._fresh_stands_alone else first.count_after
        count = kept + int(self.fresh.size)
        after = (first.after * kept + self.fresh.total) / count
        if first.metric is Metric.LENGTH:
            low, high = (end + after - first.after for end in first.interval)
            return replace(first, after=after, count_after=count, interval=(low, high))
        sides = Moments.of_rate(first.before, first.count_before), Moments.of_rate(after, count)
        return unpaired(first.metric, *sides).after_alarm(first.onset, "live")

    @property
    def _fresh_stands_alone(self) -> bool:
        """The later samples are enough by themselves, or they show that the level has moved on."""
        fresh, first = self.fresh, self.declared
        if fresh.size < 10:
            return False
        error = math.sqrt(fresh.scatter + 0.5) / fresh.size
        return fresh.size >= max(first.count_after, 50) or abs(fresh.mean - first.after) > 4 * error

    @property
    def effect(self) -> Difference:
        return Difference.of(self.change)

    @property
    def may_be_hard(self) -> bool:
        """It began as a hard failure does, and no later sample has had its say."""
        rise = self.broken_at_first - self.broken_before
        return not self.new_kind and self.fresh.size < 10 and rise >= _HARD_RISE

    @property
    def hard(self) -> bool:
        """Whether fresh samples bear out a rise of 20 points in hard failures, three errors clear of none."""
        if self.new_kind or self.fresh.size < 10:
            return False
        share = self.broken / self.fresh.size
        rise = share - self.broken_before
        return rise >= max(_HARD_RISE, 3 * math.sqrt(share * (1 - share) / self.fresh.size))


@dataclass
class LiveSignal(Stored):
    shifts: dict[Metric, Shift] = field(default_factory=dict)
    replies: int = 0  # Logged ones that were scored so far.
    revisions: tuple[str, ...] = ()  # Those in use now. Empty if the route's revision is noisy.
    models: tuple[str, ...] = ()  # Served lately.
    fingerprints: tuple[str, ...] = ()
