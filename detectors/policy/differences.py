"""How far replies have moved from their own probes' frozen baselines."""

import math
from collections.abc import Iterable

from detectors.change.effects import Difference, Moments, Pair, paired_for_confirmation
from detectors.observation import MEANINGS, PASS_RATES, RATES, Metric
from detectors.policy.memory import LABEL, Memory, Totals, merged
from detectors.policy.thresholds import EARLY_LOOK, RARE_FAILURES

Differences = dict[Metric, Difference]
Sides = list[tuple[Totals, Totals]]  # Each probe's replies, before and after.


def differences(probes: Sides) -> Differences:
    paired = {metric: pairs for metric in MEANINGS if (pairs := _pairs(metric, probes))}
    return {
        metric: paired_for_confirmation(metric, pairs, [1] * len(pairs)) for metric, pairs in paired.items()
    }


def fresh_differences(memories: Iterable[Memory]) -> Differences:
    return differences(_fresh_sides(memories))


def clarity(memories: Iterable[Memory], metric: Metric) -> float:
    """How clearly the fresh replies moved at all, in standard errors. It says nothing of how far.

    A failure tells more on a probe that hardly ever fails, so such probes weigh more. A few replies give a
    lopsided error and are looked at first, so they must show more.
    """
    pairs = _pairs(metric, _fresh_sides(memories))
    if not pairs:
        return 0
    weighted = paired_for_confirmation(metric, pairs, [_reliability(metric, *pair) for pair in pairs])
    return weighted.strength - EARLY_LOOK / math.sqrt(max(weighted.count_after, 1))


def _fresh_sides(memories: Iterable[Memory]) -> Sides:
    return [(memory.baseline, merged(memory.fresh.values())) for memory in memories if memory.fresh]


def _reliability(metric: Metric, old: Moments, new: Moments) -> float:
    """From 1 down. It treats old and new replies alike, or it would bias the comparison."""
    if metric not in RATES:
        return 1
    rate = old.joined(new).mean
    return RARE_FAILURES / (RARE_FAILURES + (1 - rate if metric in PASS_RATES else rate))


def _pairs(metric: Metric, probes: Sides) -> list[Pair]:
    if metric is Metric.CHOICE:
        return [pair for old, new in probes if (pair := _disagreement(_labels(old), _labels(new)))]
    return [(old[metric], new[metric]) for old, new in probes if metric in old and metric in new]


def _labels(totals: Totals) -> dict[str, float]:
    return {key: moments.size for key, moments in totals.items() if key.startswith(LABEL)}


def _disagreement(before: dict[str, float], after: dict[str, float]) -> Pair | None:
    """How often a reply's choice differs from that of another reply, drawn from the baseline."""
    old, new = sum(before.values()), sum(after.values())
    if old < 2 or not new:
        return None
    within = old - sum(seen * (seen - 1) for seen in before.values()) / (old - 1)
    across = new - sum(seen * before.get(label, 0) for label, seen in after.items()) / old
    return Moments(old, within, within), Moments(new, across, across)
