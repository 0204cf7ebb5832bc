"""Latency and cost as means of replays. Their sums are kept by round and day, and not by probe."""

import math
from collections.abc import Sequence
from functools import reduce

from detectors.change.effects import Difference, Moments, scaled, unpaired
from detectors.findings import Level
from detectors.observation import Metric
from monitor.report.queries import ProbeTotals, Totals
from monitor.store.tallies import EXPENSE_COLUMNS

_Z = 1.96
_FEWEST_DAYS = 5  # On each side of a comparison.
_SAME_PROBES = 0.75  # Of each side's replies. Other probes take another time, and cost another amount.


def expense_moments(row: Totals, metric: Metric, buckets: Sequence[Totals]) -> Moments:
    """No squares are kept, so replies are taken to scatter about their mean as in the week's histogram."""
    total = getattr(row, EXPENSE_COLUMNS[metric])
    if not (total and row.replies):
        return Moments()
    counted, summed = sum(b.replies for b in buckets), sum(b.total for b in buckets)
    widening = counted * sum(b.total**2 / b.replies for b in buckets) / summed**2 if summed else 1
    return Moments(row.replies, total, total**2 / row.replies * widening)


def mean_level(replies: Moments) -> Level:
    """Its interval is a factor either way, so that it stays above zero."""
    mean, size = replies.mean, replies.size
    factor = math.exp(_Z * math.sqrt(replies.scatter / size / max(size - 1, 1)) / mean)
    return Level(mean, mean / factor, mean * factor, int(size))


def between_days(metric: Metric, before: Sequence[Totals], after: Sequence[Totals]) -> Difference | None:
    """Each day counts once, since a host's speed wanders by the hour whatever the number of replays."""
    sums = [[expense_moments(day, metric, ()) for day in side] for side in (before, after)]
    old, new = (Moments.of(scaled(metric, day.mean) for day in side if day.size) for side in sums)
    if min(old.size, new.size) < _FEWEST_DAYS:
        return None
    then, now = (scaled(metric, reduce(Moments.joined, side).mean) for side in sums)
    error = max(unpaired(metric, old, new).error, 1e-3)  # Equal days do not prove that an amount is fixed.
    return Difference(metric, then, now, error, int(old.size), int(new.size), int(old.size + new.size) - 1)


def same_probes(before: ProbeTotals, after: ProbeTotals) -> bool:
    shared = {probe for probe, _ in before} & {probe for probe, _ in after}
    return bool(shared) and all(
        sum(row.replies for (probe, _), row in side.items() if probe in shared)
        >= _SAME_PROBES * sum(row.replies for row in side.values())
        for side in (before, after)
    )
