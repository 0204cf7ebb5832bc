"""A finished run as the plain values that the terminal, JSON and the HTML show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean

import numpy as np

from alerts.compare.values import (
    ALL,
    CheapestSide,
    ComparisonSummary,
    GateResult,
    SideComparison,
    SideSummary,
    StudySummary,
    TypicalFailure,
)
from alerts.values import ExampleReplies, Spread
from detectors.change.effects import pair_up, paired_for_report
from detectors.change.minimum_effect import matters
from detectors.observation import Metric
from monitor.config import Config
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.outcome import FailureKind
from monitor.routes.permissions import may_share
from monitor.tools.compare.differences import cell_totals
from monitor.tools.compare.gate import Run
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import ABLATION, ROBUSTNESS, Side, Trial
from monitor.tools.suite_levels import by_dimension

_MOST_FAILURES = 6
_LONGEST_EXAMPLE = 4000
_OVERALL = (ALL, "", Metric.PASS_RATE)


def summarise(plan: Plan, run: Run, warnings: Sequence[str], redactor: Redactor | None) -> ComparisonSummary:
    """Without a redactor, it holds no examples."""
    config, old = plan.config, next(iter(run.trials))
    comparisons = [
        SideComparison(
            _side_summary(side, run),
            verdict,
            run.rows[side],
            list(_typical_failures(run.trials[old], run.trials[side], config, redactor)),
        )
        for side, verdict in run.verdicts.items()
    ]
    routes = sorted({task.route for task in plan.probes})
    return ComparisonSummary(
        old=_side_summary(old, run),
        comparisons=comparisons,
        choices=[choice for route in routes if (choice := _cheapest(route, len(routes) == 1, run, config))],
        probes=len(plan.probes),
        repeats=run.rounds,
        planned_repeats=plan.repeats,
        warnings=warnings,
    )


def _side_summary(side: Side, run: Run) -> SideSummary:
    trials = run.trials[side]
    answered = [trial.outcome for trial in trials if trial.card]
    failures = [failure for trial in trials if (failure := trial.outcome.failure)]
    tokens, usd = _cost_per_task(trials)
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


def _cost_per_task(trials: Sequence[Trial]) -> tuple[float | None, float | None]:
    tokens = [trial.outcome.usage.tokens for trial in trials if trial.outcome.usage]
    dollars = [trial.outcome.cost for trial in trials if trial.outcome.cost is not None]
    return fmean(tokens) if tokens else None, fmean(dollars) if dollars else None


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


def _typical_failures(
    old: Sequence[Trial], new: Sequence[Trial], config: Config, redactor: Redactor | None
) -> Iterator[TypicalFailure]:
    """The causes that grew most, each on a route."""
    (old_replies, old_causes), (new_replies, new_causes) = _causes(old), _causes(new)
    passes = {trial.task.probe: trial for trial in old if trial.card and not trial.card.failures}
    shares = {
        (route, cause): (old_causes[route, cause] / old_replies[route], number / new_replies[route])
        for (route, cause), number in new_causes.items()
        if old_replies[route]
    }
    grown = [key for key, (before, after) in shares.items() if after - before >= config.paging.min_rate_drop]
    for route, cause in sorted(grown, key=lambda key: shares[key][0] - shares[key][1])[:_MOST_FAILURES]:
        failed = [t for t in new if t.task.route == route and t.card and t.card.cause == cause]
        shown = next((trial for trial in failed if trial.task.probe in passes), failed[0])
        example = None
        if redactor and may_share(config, route):
            example = _example(passes.get(shown.task.probe), shown, redactor)
        yield TypicalFailure(route, cause, *shares[route, cause], example)


def _causes(trials: Sequence[Trial]) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    cards = [(trial.task.route, trial.card) for trial in trials if trial.card]
    causes = Counter((route, str(card.cause)) for route, card in cards if card.cause)
    return Counter(route for route, _ in cards), causes


def _example(before: Trial | None, after: Trial, redactor: Redactor) -> ExampleReplies | None:
    prompt = after.task.prompt.text

    def reply(trial: Trial) -> str:
        text = trial.outcome.answer.reply.content if trial.outcome.answer else ""
        return redactor.reply(text, prompt)[:_LONGEST_EXAMPLE]

    try:
        return ExampleReplies(
            after.task.route, prompt[:_LONGEST_EXAMPLE], reply(before) if before else None, reply(after)
        )
    except RedactionFailed:
        return None


def _cheapest(route: str, sole: bool, run: Run, config: Config) -> CheapestSide | None:
    """The cheapest side that holds up on the route: in dollars where all prices are known, else in tokens."""
    old = next(iter(run.trials))
    rows = {
        side: [row for row in own if (row.by, row.name) == ((ALL, "") if sole else ("route", route))]
        for side, own in run.rows.items()
        if run.verdicts[side] is not GateResult.INCONCLUSIVE
    }
    if not any(rows.values()):
        return None
    at_worst: dict[Side, float | None] = {old: None}
    for side, own in rows.items():
        # A side that regressed elsewhere gets no benefit of the doubt here.
        doubted = run.verdicts[side] is GateResult.REGRESSION
        if own and not (doubted and any(matters(row.change, config.paging) for row in own)):
            lows = {row.change.metric: row.change.interval[0] for row in own}
            at_worst[side] = lows.get(Metric.PASS_RATE, -1)
    costs = {
        side: _cost_per_task([t for t in run.trials[side] if t.task.route == route]) for side in at_worst
    }
    priced = all(usd is not None for _, usd in costs.values())
    cheapest = min(costs, key=lambda side: costs[side][priced] or 0)
    tokens, usd = costs[cheapest]
    return CheapestSide(route, cheapest.name, tokens, usd if priced else None, at_worst[cheapest])
