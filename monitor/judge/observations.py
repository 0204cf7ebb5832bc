"""Keeps the judge's absences and mistakes from looking like a change in the watched model."""

import random
from dataclasses import dataclass, replace

from detectors.checks import Result, Scorecard, Verdict
from detectors.observation import Metric, Observation
from detectors.policy.memory import Memory


@dataclass(frozen=True, slots=True)
class _FailedAsUsual(Observation):
    """Counts as a failure in the sequential test, and in no metric."""

    @property
    def failed(self) -> bool:
        return True


def by_rules_alone(card: Scorecard) -> Scorecard:
    """A question fails unasked when a rule that it needs does. Counting only those would give a rate of 0."""
    results = (
        Result(result.check, Verdict.UNSCORED, Verdict.UNSCORED, "needs a judge")
        if result.metric is Metric.JUDGED
        else result
        for result in card.results
    )
    return replace(card, results=tuple(results))


def observed(ruled: Scorecard, judged: Scorecard, memory: Memory) -> Observation:
    """The rules' own observation, with every failure that only the judge could find put under `judged`."""
    seen = ruled.observation
    if _scored(judged) == _scored(ruled):
        return seen
    if not memory.has_scored(Metric.JUDGED):
        memory.forget_history()  # Its replies so far had fewer ways to fail.
    passed = {result.name for result in judged.failures} <= {result.name for result in ruled.failures}
    return replace(seen, rates={**seen.rates, Metric.JUDGED: int(passed)})


def unjudged(seen: Observation, memory: Memory, chance: random.Random) -> Observation:
    """The sequential test bets on failures of any kind. Were the judged ones simply missing, the judge's
    return would look like a drop, so they are drawn at the probe's usual rate."""
    usual = memory.usual_mean(Metric.JUDGED)
    if usual is None or chance.random() < usual:
        return seen
    return _FailedAsUsual(seen.rates, seen.length, seen.choice, seen.broken)


def _scored(card: Scorecard) -> int:
    return sum(result.verdict is not Verdict.UNSCORED for result in card.results)
