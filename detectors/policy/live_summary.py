"""What the live lane tells the pool."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated

from detectors.change.effects import UNSEEN, Difference, Moments, unpaired
from detectors.findings import Change
from detectors.observation import AMOUNTS, Metric
from detectors.policy.model_switch import ModelSwitch
from detectors.policy.settings import DAY
from detectors.policy.thresholds import (
    FEWEST_REPLIES,
    HARD_ERRORS,
    HARD_RISE,
    LASTING_PART,
    LUCKY_SAMPLE,
    MOVED_ON,
    STANDS_ALONE,
)
from detectors.stored import Stored, stored_as


@dataclass
class LoggedChange:
    """The latest move of one metric in the logs."""

    serial: int
    declared: Change
    edited: bool  # A new revision accounts for it.
    broken_before: float  # The share of hard failures until then.
    broken_at_first: float = 0  # And in the sample that raised the alarm.
    new_kind: bool = False  # A new kind of message accounts for it: nothing that worked has broken.
    fresh: Moments = field(default_factory=Moments)  # From later samples than the one that raised the alarm.
    broken: int = 0  # Hard failures among those.
    switched: bool = False  # It is from the route's earlier model to this one.
    found_at: float = 0

    @property
    def change(self) -> Change:
        """As declared, brought up to date by what has been sampled since."""
        first = self.declared
        kept = 0 if self._fresh_stands_alone else first.count_after
        count = kept + int(self.fresh.size)
        after = (first.after * kept + self.fresh.total) / count
        if first.metric in AMOUNTS:
            low, high = (end + after - first.after for end in first.interval)
            return replace(first, after=after, count_after=count, interval=(low, high))
        sides = Moments.of_rate(first.before, first.count_before), Moments.of_rate(after, count)
        return unpaired(first.metric, *sides).after_alarm(first.onset, "live")

    @property
    def _fresh_stands_alone(self) -> bool:
        """The later samples are enough by themselves, or they show that the level has moved on."""
        fresh, first = self.fresh, self.declared
        if fresh.size < FEWEST_REPLIES:
            return False
        error = math.sqrt(fresh.scatter + UNSEEN) / fresh.size
        moved_on = abs(fresh.mean - first.after) > MOVED_ON * error
        return fresh.size >= max(first.count_after, STANDS_ALONE) or moved_on

    @property
    def difference(self) -> Difference:
        return Difference.of(self.change)

    def may_be_passing(self, now: float) -> bool:
        """Hard requests can come at the time of a harmless edit. They pass, and a bad edit does not.

        So a drop that traffic could give must still be there after twice the time that it took to find.
        """
        first, fresh, latest = self.declared, self.fresh, self.change
        error = math.sqrt(latest.after * (1 - latest.after) / latest.count_after)
        if abs(latest.move) - LUCKY_SAMPLE * error >= HARD_RISE:
            return False
        if now - self.found_at < min(2 * (self.found_at - first.onset), DAY):
            return True
        if fresh.size < FEWEST_REPLIES:
            return False
        # An alarm overstates a drop, so a smaller part will do if it has lasted for longer.
        needed = LASTING_PART * min(2 * first.count_after / fresh.size, 1)
        return (fresh.mean - first.before) / first.move < needed

    @property
    def may_be_hard(self) -> bool:
        """It began as a hard failure does, and no later sample has had its say."""
        rise = self.broken_at_first - self.broken_before
        return not self.new_kind and self.fresh.size < FEWEST_REPLIES and rise >= HARD_RISE

    @property
    def hard(self) -> bool:
        """Whether fresh samples bear out a large rise in hard failures."""
        if self.new_kind or self.fresh.size < FEWEST_REPLIES:
            return False
        share = self.broken / self.fresh.size
        rise = share - self.broken_before
        return rise >= max(HARD_RISE, HARD_ERRORS * math.sqrt(share * (1 - share) / self.fresh.size))


@dataclass
class LiveSummary(Stored):
    changes: Annotated[dict[Metric, LoggedChange], stored_as("shifts")] = field(default_factory=dict)
    has_replies: bool = False  # Some logs hold only the requests.
    revisions: tuple[str, ...] = ()  # Those in use now. Empty if the route's revision is noisy.
    models: tuple[str, ...] = ()  # Served lately.
    fingerprints: tuple[str, ...] = ()
    switch: ModelSwitch | None = None  # If the route used another model before this one.
