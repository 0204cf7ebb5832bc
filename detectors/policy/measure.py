"""How far replies have moved from their own probes' frozen baselines."""

import math
from collections.abc import Iterable, Sequence

from detectors.change.effects import Effect, Moments
from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.memory import LABEL, Memory, Tally, merged
from detectors.policy.sizes import PAGING

Effects = dict[Metric, Effect]
_UNSEEN = 0.5  # Scatter to add, because a run of equal outcomes does not prove that they never differ.


def fresh_effects(memories: Iterable[Memory]) -> Effects:
    return effects([(memory.baseline, merged(memory.fresh.values())) for memory in memories if memory.fresh])


def effects(probes: Sequence[tuple[Tally, Tally]]) -> Effects:
    """Each metric's move, from each probe's tallies before and after."""
    found = {}
    for metric in (*PAGING, Metric.WORDING):
        pairs = [pair for before, after in probes if (pair := _pair(metric, before, after))]
        if pairs:
            found[metric] = _stratified(pairs)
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


def _stratified(pairs: list[tuple[Moments, Moments]]) -> Effect:
    """Mantel and Haenszel's estimate, with the error that it has if each probe's replies are exchangeable."""
    weights = before = after = scatter = 0.0
    for old, new in pairs:
        both = Moments(old.size + new.size, old.total + new.total, old.squares + new.squares)
        weight = old.size * new.size / both.size
        weights += weight
        before += weight * old.mean
        after += weight * new.mean
        scatter += weight * both.scatter / (both.size - 1)
    counts = int(sum(old.size for old, _ in pairs)), int(sum(new.size for _, new in pairs))
    return Effect(before / weights, after / weights, math.sqrt(scatter + _UNSEEN) / weights, *counts)


def as_change(metric: Metric, effect: Effect, onset: float) -> Change:
    """These replies came after the alarm and were not chosen by it, so the usual interval serves."""
    reach = 1.96 * effect.error
    ends = [effect.before, effect.after, effect.after - reach, effect.after + reach]
    if metric is Metric.LENGTH:
        before, after, low, high = (max(math.expm1(end), 0) for end in ends)
        interval = low - before, high - before
    else:
        before, after, low, high = ends
        interval = max(low - before, -1), min(high - before, 1)
    return Change(metric, onset, before, after, interval, effect.count_before, effect.count_after)
