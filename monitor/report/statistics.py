"""Intervals for a level, and for the difference between two sets of replies to the same probes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from scipy.special import stdtrit

from alerts.report.values import Comparison, Level
from detectors.change.effects import Moments

FALSE_ALARM_CHANCE = 0.05  # For all of a report's comparisons together.
FEWEST_PROBES = 5
_POWER = 0.9  # On paper. Taking the larger of two standard errors brings it down to about 0.8.
_Z = 1.96
_LONGEST = math.log(1e7)  # Keeps the hopeless interval of a tiny panel finite.

Key = TypeVar("Key")


def level(metric: str, replies: Moments) -> Level:
    """A rate with Wilson's interval, or the geometric mean of lengths that were summed as `log1p`."""
    size, mean = replies.size, replies.mean
    if metric == "length":
        reach = _Z * math.sqrt(replies.scatter / size / max(size - 1, 1))
        return Level(math.expm1(mean), max(math.expm1(mean - reach), 0), math.expm1(mean + reach), int(size))
    centre = (replies.total + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * math.sqrt(size * mean * (1 - mean) + _Z**2 / 4) / (size + _Z**2)
    return Level(mean, max(centre - reach, 0), min(centre + reach, 1), int(size))


@dataclass(frozen=True)
class Difference:
    """Means over probes, each probe counting once however often it was sent."""

    metric: str
    before: float
    after: float
    probes: int
    replies: float  # On the side that has fewer.
    spread: float  # The standard error that the probes' differences show.
    noise: float  # The standard error that chance alone would give.

    def comparison(self, among: int = 1) -> Comparison:
        """With Bonferroni's correction, so that the intervals of `among` comparisons hold together."""
        reach = self._critical(among) * max(self.spread, self.noise)
        if self.metric == "length":
            before, after = math.expm1(self.before), math.expm1(self.after)
            low = max(math.expm1(self.after - reach), 0) - before
            high = math.expm1(min(self.after + reach, _LONGEST)) - before
        else:
            before, after = self.before, self.after
            low, high = max(after - before - reach, -1), min(after - before + reach, 1)
        return Comparison(self.metric, before, after, low, high, self.probes)

    def findable_drop(self, among: int = 1) -> float:
        """The fall of a pass rate, shared by all probes, that would be significant four times in five."""
        errors = self._critical(among) + float(stdtrit(self.probes - 1, _POWER))
        # A drop adds noise of its own, so solve drop = errors * sqrt(noise² + drop / replies).
        half = errors**2 / self.replies / 2
        return half + math.hypot(half, errors * self.noise)

    def _critical(self, among: int) -> float:
        return -float(stdtrit(self.probes - 1, FALSE_ALARM_CHANCE / among / 2))


def paired_difference(
    metric: str, before: Mapping[Key, Moments], after: Mapping[Key, Moments]
) -> Difference | None:
    """Over the probes that have replies on both sides; None if there are too few. Lengths are `log1p`."""
    pairs = [(old, new) for probe, new in after.items() if (old := before.get(probe)) and old.size * new.size]
    probes = len(pairs)
    if probes < FEWEST_PROBES:
        return None
    moves = Moments.of(new.mean - old.mean for old, new in pairs)
    replies = min(sum(old.size for old, _ in pairs), sum(new.size for _, new in pairs))
    # A run of equal outcomes does not prove that a rate is 0 or 1, or that a length is fixed.
    unseen = 1e-8 if metric == "length" else 2 / replies**2
    return Difference(
        metric,
        before=fmean(old.mean for old, _ in pairs),
        after=fmean(new.mean for _, new in pairs),
        probes=probes,
        replies=replies,
        spread=math.sqrt(moves.scatter / probes / (probes - 1)),
        noise=math.sqrt(sum(_chance_variance(old, new) for old, new in pairs) / probes**2 + unseen),
    )


def _chance_variance(old: Moments, new: Moments) -> float:
    """Pooled, since ten lucky passes in a baseline would otherwise make every later failure look new."""
    both = Moments(old.size + new.size, old.total + new.total, old.squares + new.squares)
    return both.scatter / (both.size - 1) * (1 / old.size + 1 / new.size)
