"""Every standard error and interval: of a level, and of the difference between two sets of replies.

A `Difference` is an estimate with its error, to calculate with. One of its methods turns it into a `Change`,
which has an interval and the metric's own unit, to show or store. Each use has its own pair:

| use | estimate | interval | a length is summed as |
| sizing an alarm | `paired_after_alarm`, `unpaired` | `after_alarm` | characters |
| confirming an alarm | `paired_for_confirmation` | `confirmed` | `log1p` |
| a report or a comparison | `paired_for_report` | `reported` | `log1p` |
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

from detectors.findings import Change, Lane, Level
from detectors.observation import AMOUNTS, Metric

FALSE_ALARM_CHANCE = 0.05  # For all of a report's comparisons together.
FEWEST_PROBES = 5  # That a report compares.
UNSEEN = 0.5  # Scatter to add, because a run of equal outcomes does not prove that they never differ.
_Z = 1.96
_POWER = 0.9  # On paper. Taking the larger of two standard errors brings it down to about 0.8.
_LONGEST = math.log(1e7)  # Keeps the hopeless interval of a tiny panel finite.
# An alarm picks the stretch in which the change looks largest, so 1.96 standard errors cover less
# than 95%. benchmarks/guarantee.py measures what these cover.
_ERRORS_TOWARDS_ZERO = 2.8
_ERRORS_AWAY_FROM_ZERO = 2.0

Key = TypeVar("Key")


class Moments(NamedTuple):
    """The running sums from which a mean and its error follow."""

    size: float = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, values: Iterable[float]) -> "Moments":
        listed = list(values)
        return cls(len(listed), sum(listed), sum(value * value for value in listed))

    @classmethod
    def of_rate(cls, rate: float, size: float) -> "Moments":
        return cls(size, rate * size, rate * size)

    def plus(self, value: float) -> "Moments":
        return Moments(self.size + 1, self.total + value, self.squares + value * value)

    def joined(self, other: "Moments") -> "Moments":
        return Moments(self.size + other.size, self.total + other.total, self.squares + other.squares)

    def without(self, part: "Moments") -> "Moments":
        return Moments(self.size - part.size, self.total - part.total, self.squares - part.squares)

    @property
    def mean(self) -> float:
        return self.total / self.size

    @property
    def scatter(self) -> float:
        """The sum of squared distances from the mean."""
        return max(0.0, self.squares - self.total * self.mean)


Pair = tuple[Moments, Moments]  # One probe's replies, before and after.


class Difference(NamedTuple):
    metric: Metric
    before: float
    after: float
    error: float  # The standard error of `after - before`.
    count_before: int
    count_after: int
    probes: int = 0  # That were paired for a report.
    noise: float = 0  # In a report: the error that chance alone would give, if all probes moved alike.

    @classmethod
    def of(cls, change: Change) -> "Difference":
        """A change taken as exact, with its lengths as `log1p`."""
        before, after = scaled(change.metric, change.before), scaled(change.metric, change.after)
        return cls(change.metric, before, after, 0, change.count_before, change.count_after)

    @property
    def move(self) -> float:
        return self.after - self.before

    @property
    def size(self) -> float:
        return abs(self.after - self.before)

    @property
    def strength(self) -> float:
        """The size of the move in standard errors."""
        return self.size / max(self.error, 1e-9)

    def along(self, other: "Difference") -> float:
        """How far this moved in the direction of `other`."""
        return self.move * math.copysign(1, other.move)

    def after_alarm(self, onset: float, lane: Lane) -> Change:
        down, up = _ERRORS_TOWARDS_ZERO, _ERRORS_AWAY_FROM_ZERO
        if self.move < 0:
            down, up = up, down
        limit = math.inf if self.metric in AMOUNTS else 1.0
        interval = max(self.move - down * self.error, -limit), min(self.move + up * self.error, limit)
        counts = self.count_before, self.count_after
        return Change(self.metric, onset, self.before, self.after, interval, *counts, lane)

    def confirmed(self, onset: float) -> Change:
        """These replies came after the alarm and were not chosen by it, so the usual interval serves."""
        return self._change(_Z, onset, self.count_before, self.count_after)

    def reported(self, among: int = 1) -> Change:
        """With Bonferroni's correction, so that the intervals of `among` comparisons hold together.

        Its counts are of probes, and it has no onset.
        """
        return self._change(self._critical(among), 0, self.probes, self.probes)

    def findable_drop(self, among: int = 1) -> float:
        """The fall of a pass rate, shared by all probes, that a report would find four times in five."""
        errors = self._critical(among) + _student(_POWER, self.probes)
        # A drop adds noise of its own, so solve drop = errors * sqrt(noise² + drop / replies).
        half = errors**2 / min(self.count_before, self.count_after) / 2
        return half + math.hypot(half, errors * self.noise)

    def _critical(self, among: int) -> float:
        return -_student(FALSE_ALARM_CHANCE / among / 2, self.probes)

    def _change(self, errors: float, onset: float, count_before: int, count_after: int) -> Change:
        ends = self.before, self.after, self.after - errors * self.error, self.after + errors * self.error
        before, after, low, high = (_unscaled(self.metric, end) for end in ends)
        limit = math.inf if self.metric in AMOUNTS else 1.0
        interval = max(low - before, -limit), min(high - before, limit)
        return Change(self.metric, onset, before, after, interval, count_before, count_after)


def scaled(metric: Metric, value: float) -> float:
    """Amounts are compared by their logarithms, so that one huge reply weighs little."""
    return math.log1p(value) if metric in AMOUNTS else value


def _unscaled(metric: Metric, value: float) -> float:
    return max(math.expm1(min(value, _LONGEST)), 0) if metric in AMOUNTS else value


def _student(chance: float, probes: int) -> float:
    from scipy.special import stdtrit  # Slow to load, and only reports need it.

    return float(stdtrit(probes - 1, chance))


def level(metric: Metric, replies: Moments) -> Level:
    """A rate with Wilson's interval, or the geometric mean of lengths that were summed as `log1p`."""
    size, mean = replies.size, replies.mean
    if metric in AMOUNTS:
        reach = _Z * math.sqrt(replies.scatter / size / max(size - 1, 1))
        return Level(math.expm1(mean), max(math.expm1(mean - reach), 0), math.expm1(mean + reach), int(size))
    centre = (replies.total + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * math.sqrt(size * mean * (1 - mean) + _Z**2 / 4) / (size + _Z**2)
    return Level(mean, max(centre - reach, 0), min(centre + reach, 1), int(size))


def unpaired(metric: Metric, before: Moments, after: Moments) -> Difference:
    unseen = 0 if metric in AMOUNTS else UNSEEN
    variance = sum((side.scatter + unseen) / side.size / max(side.size - 1, 1) for side in (before, after))
    return Difference(metric, before.mean, after.mean, math.sqrt(variance), int(before.size), int(after.size))


def pair_up(before: Mapping[Key, Moments], after: Mapping[Key, Moments]) -> list[Pair]:
    """The probes that have replies on both sides."""
    return [(old, new) for probe, new in after.items() if (old := before.get(probe)) and old.size * new.size]


def paired_after_alarm(metric: Metric, pairs: Sequence[Pair]) -> Difference | None:
    """Each later reply counts once, against its own probe's earlier mean: that is what the alarm saw."""
    if not pairs:
        return None
    count = sum(new.size for _, new in pairs)
    before = sum(old.mean * new.size for old, new in pairs) / count
    after = sum(new.total for _, new in pairs) / count
    # Probes differ in how far they move, so the spread between them is the error. With few probes that
    # spread can be small by luck, and the spread within them sets a floor.
    between = sum((new.size * (new.mean - old.mean - after + before)) ** 2 for old, new in pairs)
    between *= len(pairs) / max(len(pairs) - 1, 1)
    within = sum(new.scatter + old.scatter * (new.size / old.size) ** 2 for old, new in pairs)
    error = math.sqrt(max(between, within) + (0 if metric in AMOUNTS else UNSEEN)) / count
    return Difference(metric, before, after, error, *_counts(pairs))


def paired_for_confirmation(metric: Metric, pairs: Sequence[Pair], emphases: Sequence[float]) -> Difference:
    """Mantel and Haenszel's estimate, with the error that it has if each probe's replies are exchangeable.

    The question is whether these very probes moved, so their unlike moves are no part of the error.
    """
    weights = before = after = scatter = 0.0
    for (old, new), emphasis in zip(pairs, emphases, strict=True):
        both = old.joined(new)
        weight = emphasis * old.size * new.size / both.size
        weights += weight
        before += weight * old.mean
        after += weight * new.mean
        scatter += emphasis * weight * both.scatter / (both.size - 1)
    error = math.sqrt(scatter + UNSEEN * fmean(emphases) ** 2) / weights
    return Difference(metric, before / weights, after / weights, error, *_counts(pairs))


def paired_for_report(metric: Metric, pairs: Sequence[Pair]) -> Difference | None:
    """Each probe counts once, however often it was sent: it stands for the traffic. None if too few."""
    probes, counts = len(pairs), _counts(pairs)
    if probes < FEWEST_PROBES:
        return None
    moves = Moments.of(new.mean - old.mean for old, new in pairs)
    spread = math.sqrt(moves.scatter / probes / (probes - 1))
    # A run of equal outcomes does not prove that a rate is 0 or 1, or that a length is fixed.
    unseen = 1e-8 if metric in AMOUNTS else 2 / min(counts) ** 2
    noise = math.sqrt(sum(_chance_variance(old, new) for old, new in pairs) / probes**2 + unseen)
    before, after = fmean(old.mean for old, _ in pairs), fmean(new.mean for _, new in pairs)
    return Difference(metric, before, after, max(spread, noise), *counts, probes, noise)


def _chance_variance(old: Moments, new: Moments) -> float:
    """Pooled, since ten lucky passes in a baseline would otherwise make every later failure look new."""
    both = old.joined(new)
    return both.scatter / (both.size - 1) * (1 / old.size + 1 / new.size)


def _counts(pairs: Sequence[Pair]) -> tuple[int, int]:
    return int(sum(old.size for old, _ in pairs)), int(sum(new.size for _, new in pairs))
