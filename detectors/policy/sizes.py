"""Which way is worse for each metric, and how much of it is worth a page."""

import math

from detectors.change.effects import Effect
from detectors.observation import PASS_RATES, RATES, Metric
from detectors.policy.settings import Settings

PAGING = (*RATES, Metric.LENGTH, Metric.CHOICE)
MIN_CHOICE_SHIFT = 0.15


def harm(metric: Metric, effect: Effect) -> float:
    """How far the metric moved for the worse. Length is harmed by a move either way."""
    move = effect.after - effect.before
    if metric is Metric.LENGTH:
        return abs(move)
    return -move if metric in PASS_RATES else move


def minimum(metric: Metric, settings: Settings) -> float:
    if metric is Metric.LENGTH:
        return math.log1p(settings.min_length_change)
    return settings.min_rate_drop if metric in RATES else MIN_CHOICE_SHIFT


def along(stated: Effect, seen: Effect) -> float:
    """How far `seen` moved in the direction of `stated`."""
    return (seen.after - seen.before) * math.copysign(1, stated.after - stated.before)


def extent(effect: Effect) -> float:
    return abs(effect.after - effect.before)
