"""How far replies have moved from their own probes' frozen baselines."""

import math
from collections.abc import Iterable, Sequence

from detectors.change.effects import Moments
from detectors.change.intervals import Difference, paired_for_confirmation
from detectors.observation import PASS_RATES, RATES, Metric
from detectors.policy.memory import LABEL, Memory, Tally, merged

Effects = dict[Metric, Difference]
_RARELY = 0.1  # A probe that fails less often than this is taken to be about as reliable as any.
_EARLY = 10  # Over the root of the fresh replies' count: the standard errors that an early look forfeits.


def fresh_effects(memories: Iterable[Memory]) -> Effects:
    return effects(_tallies(memories))


def _tallies(memories: Iterable[Memory]) -> list[tuple[Tally, Tally]]:
    return [(memory.baseline, merged(memory.fresh.values())) for memory in memories if memory.fresh]


def clarity(memories: Iterable[Memory], metric: Metric) -> float:
    """How clearly the fresh replies moved at all, in standard errors. It says nothing of how far.

    A failure tells more on a probe that hardly ever fails, so such probes weigh more. A few replies give a
    lopsided error and are looked at first, so they must show more.
    """
    pairs = [pair for before, after in _tallies(memories) if (pair := _pair(metric, before, after))]
    if not pairs:
        return 0
    effect = paired_for_confirmation(metric, pairs, [_reliability(metric, *pair) for pair in pairs])
    return effect.strength - _EARLY / math.sqrt(max(effect.count_after, 1))


def _reliability(metric: Metric, old: Moments, new: Moments) -> float:
    """From 1 down. It treats old and new replies alike, or it would bias the comparison."""
    if metric not in RATES:
        return 1
    rate = (old.total + new.total) / (old.size + new.size)
    return _RARELY / (_RARELY + (1 - rate if metric in PASS_RATES else rate))


def effects(probes: Sequence[tuple[Tally, Tally]]) -> Effects:
    """Each metric's move, from each probe's tallies before and after."""
    found = {}
    for metric in Metric:
        pairs = [pair for before, after in probes if (pair := _pair(metric, before, after))]
        if pairs:
            found[metric] = paired_for_confirmation(metric, pairs, [1] * len(pairs))
    return found


def _pair(metric: Metric, before: Tally, after: Tally) -> tuple[Moments, Moments] | None:
    if metric is Metric.CHOICE:
        return _disagreement(_labels(before), _labels(after))
    return (before[metric], after[metric]) if metric in before and metric in after else None


def _labels(tally: Tally) -> dict[str, float]:
    return {key: moments.size for key, moments in tally.items() if key.startswith(LABEL)}


def _disagreement(before: dict[str, float], after: dict[str, float]) -> tuple[Moments, Moments] | None:
    """How often a reply's choice differs from that of another reply, drawn from the baseline."""
    old, new = sum(before.values()), sum(after.values())
    if old < 2 or not new:
        return None
    within = old - sum(seen * (seen - 1) for seen in before.values()) / (old - 1)
    across = new - sum(seen * before.get(label, 0) for label, seen in after.items()) / old
    return Moments(old, within, within), Moments(new, across, across)
