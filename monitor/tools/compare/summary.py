"""A finished run as the plain values that the terminal, JSON and the HTML show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from alerts.compare.values import (
    ALL,
    ComparisonSummary,
    SideComparison,
    SideSummary,
    StudySummary,
)
from alerts.values import Spread
from detectors.change.effects import pair_up, paired_for_report
from detectors.observation import Metric
from monitor.privacy.redactor import Redactor
from monitor.replay.outcome import FailureKind
from monitor.tools.compare.choices import cheapest, cost_per_task
from monitor.tools.compare.differences import cell_totals
from monitor.tools.compare.failures import typical_failures
from monitor.tools.compare.gate import Run
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import ABLATION, ROBUSTNESS, Side
from monitor.tools.suite_levels import by_dimension

_OVERALL = (ALL, "", Metric.PASS_RATE)


def summarise(
    plan: Plan, run: Run, warnings: Sequence[str], redactor: Redactor, *, examples: bool
) -> ComparisonSummary:
    config, old = plan.config, next(iter(run.trials))
    comparisons = [
        SideComparison(
            _side_summary(side, run),
            verdict,
            run.rows[side],
            typical_failures(run.paired[side], config, redactor, examples=examples),
            run.paired[side].set_aside,
        )
        for side, verdict in run.verdicts.items()
    ]
    routes = sorted({task.route for task in plan.probes})
    broken = {task.route: task.baseline.incident for task in plan.probes if task.baseline}
    choices = {route: cheapest(route, len(routes) == 1, run) for route in routes if route not in broken}
    during_incidents = [
        f"{old.name} has the open incident #{number} on {route}, so a pass there only means no worse than "
        "now. Read the new side's own figures."
        for route, number in broken.items()
    ]
    return ComparisonSummary(
        old=_side_summary(old, run),
        comparisons=comparisons,
        choices=list(filter(None, choices.values())),
        undecided_routes=[route for route, choice in choices.items() if not choice],
        probes=len(plan.probes),
        repeats=run.rounds,
        planned_repeats=plan.repeats,
        warnings=[*during_incidents, *warnings],
    )


def _side_summary(side: Side, run: Run) -> SideSummary:
    trials = run.trials[side]
    answered = [trial.outcome for trial in trials if trial.card]
    failures = [failure for trial in trials if (failure := trial.outcome.failure)]
    tokens, usd = cost_per_task(trials)
    verdicts = ({r.name: r.verdict for r in trial.card.results} for trial in trials if trial.card)
    return SideSummary(
        name=side.name,
        sent=len(trials),
        replies=len(answered),
        rejected=sum(failure.kind is FailureKind.REJECTED for failure in failures),
        errors=dict(Counter(map(str, failures)).most_common()),
        dropped_parameters=sorted({name for outcome in answered for name in outcome.dropped}),
        length=_spread([trial.card.length for trial in trials if trial.card]),
        latency_ms=_spread([outcome.latency * 1000 for outcome in answered if outcome.latency]),
        first_token_ms=_spread([outcome.first_token * 1000 for outcome in answered if outcome.first_token]),
        tokens_per_task=tokens,
        usd_per_task=usd,
        standings=list(map(asdict, by_dimension(verdicts))),
        studies=[study for kind in (ROBUSTNESS, ABLATION) if (study := _study(kind, side, run))],
    )


def _spread(values: Sequence[float]) -> Spread | None:
    return Spread(*map(float, np.percentile(values, (10, 50, 90)))) if values else None


def _study(kind: str, side: Side, run: Run) -> StudySummary | None:
    trials = [trial for trial in run.variants[side] if trial.task.study == kind]
    if not trials:
        return None
    as_written = cell_totals(run.trials[side]).get(_OVERALL, {})
    found = {}
    for name in sorted({trial.task.variant for trial in trials}):
        varied = cell_totals(trial for trial in trials if trial.task.variant == name).get(_OVERALL, {})
        if difference := paired_for_report(Metric.PASS_RATE, pair_up(as_written, varied)):
            found[name] = difference
    best_first = sorted(found, key=lambda name: -found[name].move)
    variants = {name: found[name].reported(len(found)) for name in best_first}
    return StudySummary(kind, variants) if variants else None
