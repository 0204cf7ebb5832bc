"""How large a change is, with an interval."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from detectors.findings import Change, Lane
from detectors.observation import Metric

# An alarm picks the stretch in which the change looks largest, so 1.96 standard errors cover less
# than 95%. benchmarks/guarantee.py measures what these cover.
_ERRORS_TOWARDS_ZERO = 2.8
_ERRORS_AWAY_FROM_ZERO = 2.0


class Moments(NamedTuple):
    size: float = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, values: Iterable[float]) -> "Moments":
        listed = list(values)
        return cls(len(listed), sum(listed), sum(value * value for value in listed))

    def plus(self, value: float) -> "Moments":
        return Moments(self.size + 1, self.total + value, self.squares + value * value)

    def without(self, part: "Moments") -> "Moments":
        return Moments(self.size - part.size, self.total - part.total, self.squares - part.squares)

    @property
    def mean(self) -> float:
        return self.total / self.size

    @property
    def scatter(self) -> float:
        """The sum of squared distances from the mean."""
        return max(0.0, self.squares - self.total * self.mean)


class Effect(NamedTuple):
    before: float
    after: float
    error: float  # The standard error of `after - before`.
    count_before: int
    count_after: int

    @property
    def move(self) -> float:
        return self.after - self.before

    @property
    def strength(self) -> float:
        """The size of the move in standard errors."""
        return abs(self.move) / max(self.error, 1e-9)

    def as_change(self, metric: Metric, onset: float, lane: Lane) -> Change:
        down, up = _ERRORS_TOWARDS_ZERO, _ERRORS_AWAY_FROM_ZERO
        if self.move < 0:
            down, up = up, down
        limit = math.inf if metric is Metric.LENGTH else 1.0
        low, high = max(self.move - down * self.error, -limit), min(self.move + up * self.error, limit)
        return Change(
            metric, onset, self.before, self.after, (low, high), self.count_before, self.count_after, lane
        )


def unpaired_effect(metric: Metric, before: Moments, after: Moments) -> Effect:
    variance = sum(
        (part.scatter + _unseen(metric)) / part.size / max(part.size - 1, 1) for part in (before, after)
    )
    return Effect(before.mean, after.mean, math.sqrt(variance), int(before.size), int(after.size))


def paired_effect(
    metric: Metric, before: Mapping[Hashable, Moments], after: Mapping[Hashable, Moments]
) -> Effect | None:
    """Each later reply against the earlier mean of its own probe. None if no probe has both."""
    pairs = [(before[probe], new) for probe, new in after.items() if probe in before and before[probe].size]
    if not pairs:
        return None
    count = sum(new.size for _, new in pairs)
    old_mean = sum(old.mean * new.size for old, new in pairs) / count
    new_mean = sum(new.total for _, new in pairs) / count
    # Probes differ in how far they move, so the spread between them is the error. With few probes that
    # spread can be small by luck, and the spread within them sets a floor.
    between = sum((new.size * (new.mean - old.mean - new_mean + old_mean)) ** 2 for old, new in pairs)
    between *= len(pairs) / max(len(pairs) - 1, 1)
    within = sum(new.scatter + old.scatter * (new.size / old.size) ** 2 for old, new in pairs)
    error = math.sqrt(max(between, within) + _unseen(metric)) / count
    return Effect(old_mean, new_mean, error, int(sum(old.size for old, _ in pairs)), int(count))


def _unseen(metric: Metric) -> float:
    """Scatter to add, because a run of equal outcomes does not prove that a rate is 0 or 1."""
    return 0.0 if metric is Metric.LENGTH else 0.5
