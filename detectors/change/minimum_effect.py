"""Which moves are for the worse, and large enough to act on: for pages, reports and backtests alike."""

from typing import Protocol

from detectors.change.effects import scaled
from detectors.findings import Change
from detectors.observation import MEANINGS, Metric


class MinimumEffects(Protocol):
    """What the user has set under `paging`."""

    @property
    def min_rate_drop(self) -> float: ...
    @property
    def min_answers_drop(self) -> float: ...
    @property
    def min_length_change(self) -> float: ...
    @property
    def max_latency_rise(self) -> float | None: ...
    @property
    def max_cost_rise(self) -> float | None: ...


def harm(metric: Metric, move: float) -> float:
    """How much of a move is for the worse. An improvement is negative."""
    worse = MEANINGS[metric].worse
    if worse == "either":
        return abs(move)
    return move if worse == "higher" else -move


def minimum(metric: Metric, settings: MinimumEffects) -> float:
    """On the scale of `scaled`, so the longer of two lengths must exceed the shorter by the share set."""
    least = _limit(metric, settings) or MEANINGS[metric].minimum
    return scaled(metric, getattr(settings, least) if isinstance(least, str) else least)


def pages(metric: Metric, settings: MinimumEffects) -> bool:
    """Whether a move for the worse can be a regression, and not only a notice."""
    return MEANINGS[metric].pages or _limit(metric, settings) is not None


def _limit(metric: Metric, settings: MinimumEffects) -> float | None:
    setting = MEANINGS[metric].limit
    return getattr(settings, setting) if setting else None


def is_small(metric: Metric, before: float, after: float, settings: MinimumEffects) -> bool:
    """Whether two levels are less than the minimum effect apart, either way."""
    meaning, distance = MEANINGS[metric], abs(after - before)
    least = minimum(metric, settings) * (1.5 if distance < meaning.short_move else 1)
    return distance < meaning.least_move or abs(scaled(metric, after) - scaled(metric, before)) < least


def matters(change: Change, settings: MinimumEffects) -> bool:
    """Whether the move is for the worse, and as large as the minimum effect."""
    return _would_matter(change, change.after, settings)


def may_matter(change: Change, settings: MinimumEffects) -> bool:
    """Whether the interval of a confirmed or reported change leaves room for such a move."""
    return any(_would_matter(change, change.before + end, settings) for end in change.interval)


def _would_matter(change: Change, after: float, settings: MinimumEffects) -> bool:
    metric = change.metric
    return harm(metric, after - change.before) > 0 and not is_small(metric, change.before, after, settings)
