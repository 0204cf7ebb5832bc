"""After a switch of model: what the new model's replays say beside the old one's baselines."""

import math
from statistics import stdev

from detectors.change.effects import Difference
from detectors.change.minimum_effect import harm
from detectors.observation import LEARNT, Metric
from detectors.policy import confirmation
from detectors.policy.case import Changes
from detectors.policy.differences import Differences, fresh_differences
from detectors.policy.model_switch import pages_for_switch
from detectors.policy.thresholds import FEWEST_REPLIES, NOISE, PAST_MINIMUM, WARM_REPLIES
from detectors.policy.watch import PooledWatch


def worse(watch: PooledWatch) -> Changes:
    if watch.case.replies < FEWEST_REPLIES or is_outdated(watch):
        return {}
    return {
        metric: one.confirmed(watch.case.onset)
        for metric, one in _judged(watch).items()
        if pages_for_switch(metric, one.move, watch.settings) and watch.matters(one)
        if harm(metric, one.move) - PAST_MINIMUM * one.error > watch.minimum(metric)
        if harm(metric, one.move) > NOISE * _error_between_probes(watch, one)
    }


def is_undecided(watch: PooledWatch) -> bool:
    """Past a warm-up's worth of replays, it is the number of probes that limits what they can show."""
    enough = watch.surge_is_over or watch.case.replies >= WARM_REPLIES * len(watch.baseline_probes)
    return not (enough or is_outdated(watch) or confirmation.is_harmless(watch, _judged(watch), False))


def is_outdated(watch: PooledWatch) -> bool:
    """The prompt has been edited since, so the probes no longer show what the route sends."""
    in_use = watch.view.live.revisions
    return bool(in_use) and not any(probe.revision in in_use for probe in watch.baseline_probes)


def _judged(watch: PooledWatch) -> Differences:
    """A model that passes far more often may choose other labels too."""
    found = watch.differences
    improved = confirmation.has_improved({metric: found[metric] for metric in found.keys() - LEARNT})
    left_out = (Metric.LENGTH, Metric.CHOICE) if improved else (Metric.LENGTH,)
    return {metric: one for metric, one in found.items() if metric not in left_out}


def _error_between_probes(watch: PooledWatch, drop: Difference) -> float:
    """Models that are equally good fail on different requests, so one or two probes prove nothing."""
    each = (fresh_differences([memory]).get(drop.metric) for memory in watch.memories)
    moves = [one.move for one in each if one]
    return stdev(moves) / math.sqrt(len(moves)) if len(moves) > 1 else 0
