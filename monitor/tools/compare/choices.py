"""The cheapest side that is shown to hold up on a route."""

from collections.abc import Sequence
from statistics import fmean

from alerts.compare.values import ALL, CheapestSide, GateResult, SliceChange
from detectors.observation import AMOUNTS, Metric
from monitor.tools.compare.gate import Run
from monitor.tools.compare.tasks import Side, Trial

_LARGEST_UNSEEN = 0.5  # A run that could have missed such a fall of a rate recommends nothing.
_FEWEST_PROBES = 10  # However often they are repeated, fewer may all miss a fault of a third of the traffic.


def cheapest(route: str, sole: bool, run: Run) -> CheapestSide | None:
    """In dollars where all prices are known, else in tokens. None on too little evidence."""
    old, place = next(iter(run.trials)), (ALL, "") if sole else ("route", route)
    at_worst: dict[Side, float | None] = {old: None}
    undecided = False
    for side, verdict in run.verdicts.items():
        rows = [row for row in run.rows[side] if (row.by, row.name) == place and row.gates]
        worse = any(row.matters for row in rows)
        has_habits = any((r.by, r.name, r.change.metric) == (*place, Metric.SHAPE) for r in run.rows[side])
        if verdict is not GateResult.INCONCLUSIVE and not worse and _say_enough(rows) and has_habits:
            at_worst[side] = next(r.change.interval[0] for r in rows if r.change.metric is Metric.PASS_RATE)
        elif not (worse and verdict is GateResult.REGRESSION):
            undecided = True
    costs = {side: cost_per_task([t for t in run.trials[side] if t.task.route == route]) for side in at_worst}
    priced = all(usd is not None for _, usd in costs.values())
    best = min(costs, key=lambda side: costs[side][priced] or 0)
    if best is old and undecided:
        return None
    tokens, usd = costs[best]
    return CheapestSide(route, best.name, tokens, usd if priced else None, at_worst[best])


def cost_per_task(trials: Sequence[Trial]) -> tuple[float | None, float | None]:
    tokens = [trial.outcome.usage.tokens for trial in trials if trial.outcome.usage]
    dollars = [trial.outcome.cost for trial in trials if trial.outcome.cost is not None]
    return fmean(tokens) if tokens else None, fmean(dollars) if dollars else None


def _say_enough(rows: Sequence[SliceChange]) -> bool:
    """A significant improvement says enough, however wide its interval."""
    rates = [row for row in rows if row.change.metric not in AMOUNTS]
    probes = max((row.change.count_after for row in rates), default=0)
    return probes >= _FEWEST_PROBES and all(
        row.change.significant or row.findable <= _LARGEST_UNSEEN for row in rates
    )
