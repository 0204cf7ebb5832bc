"""Which differences are large enough to act on, in reports and comparisons alike."""

from alerts.report.values import Comparison
from detectors.observation import Metric
from monitor.config.replay import PagingConfig

_WORSE_WHEN_HIGHER = (Metric.REFUSAL, Metric.REJECTED)


def matters(comparison: Comparison, paging: PagingConfig) -> bool:
    """Whether the move is for the worse, and as large as the minimum effect."""
    return _past_minimum(comparison, comparison.after - comparison.before, paging)


def may_matter(comparison: Comparison, paging: PagingConfig) -> bool:
    """Whether the interval leaves room for such a move."""
    return any(_past_minimum(comparison, end, paging) for end in (comparison.low, comparison.high))


def _past_minimum(comparison: Comparison, move: float, paging: PagingConfig) -> bool:
    if comparison.metric == Metric.LENGTH:
        return abs(move) >= paging.min_length_change * comparison.before
    return (move if comparison.metric in _WORSE_WHEN_HIGHER else -move) >= paging.min_rate_drop
