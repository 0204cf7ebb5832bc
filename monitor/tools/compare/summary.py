"""A finished run as the plain values that the terminal, JSON and the page show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean

import numpy as np

from alerts.report.contest import (
    ALL,
    PASS_RATE,
    Choice,
    Contest,
    Profile,
    Study,
    Summary,
    TypicalFailure,
    Variant,
    Verdict,
)
from alerts.report.values import Example, Spread
from monitor.config import Config
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.probes.suites.levels import standings
from monitor.replay.outcome import FailureKind
from monitor.report.minimum_effect import matters
from monitor.report.statistics import paired_difference
from monitor.routes.permissions import may_share
from monitor.tools.compare.differences import summed
from monitor.tools.compare.gate import Run
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import ABLATION, ROBUSTNESS, Side, Trial

_MOST_FAILURES = 6
_LONGEST_EXAMPLE = 4000
_OVERALL = (ALL, "", PASS_RATE)


def summarise(plan: Plan, run: Run, warnings: Sequence[str], redactor: Redactor | None) -> Summary:
    """Without a redactor, it holds no examples."""
    config, old = plan.config, next(iter(run.trials))
    contests = [
        Contest(
            _profile(side, run),
            verdict,
            run.rows[side],
            list(_typical_failures(run.trials[old], run.trials[side], config, redactor)),
        )
        for side, verdict in run.verdicts.items()
    ]
    routes = sorted({task.route for task in plan.probes})
    return Summary(
        old=_profile(old, run),
        contests=contests,
        choices=[choice for route in routes if (choice := _choice(route, len(routes) == 1, run, config))],
        probes=len(plan.probes),
        repeats=run.rounds,
        planned_repeats=plan.repeats,
        warnings=warnings,
    )


def _profile(side: Side, run: Run) -> Profile:
    trials = run.trials[side]
    answered = [trial.outcome for trial in trials if trial.card]
    failures = [failure for trial in trials if (failure := trial.outcome.failure)]
    tokens, usd = _cost_per_task(trials)
    verdicts = ({r.name: r.verdict for r in trial.card.results} for trial in trials if trial.card)
    return Profile(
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
        standings=list(map(asdict, standings(verdicts))),
        studies=[study for kind in (ROBUSTNESS, ABLATION) if (study := _study(kind, side, run))],
    )


def _spread(values: Sequence[float]) -> Spread | None:
    return Spread(*map(float, np.percentile(values, (10, 50, 90)))) if values else None


def _cost_per_task(trials: Sequence[Trial]) -> tuple[float | None, float | None]:
    tokens = [trial.outcome.usage.tokens for trial in trials if trial.outcome.usage]
    dollars = [trial.outcome.cost for trial in trials if trial.outcome.cost is not None]
    return fmean(tokens) if tokens else None, fmean(dollars) if dollars else None


def _study(kind: str, side: Side, run: Run) -> Study | None:
    trials = [trial for trial in run.variants[side] if trial.task.study == kind]
    if not trials:
        return None
    as_written = summed(run.trials[side]).get(_OVERALL, {})
    found = {}
    for name in sorted({trial.task.variant for trial in trials}):
        varied = summed(trial for trial in trials if trial.task.variant == name).get(_OVERALL, {})
        if difference := paired_difference(PASS_RATE, as_written, varied):
            found[name] = difference
    variants = [Variant(name, difference.comparison(len(found))) for name, difference in found.items()]
    variants.sort(key=lambda variant: variant.comparison.before - variant.comparison.after)
    return Study(kind, variants) if variants else None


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
            example = _example(passes.get(shown.task.probe), shown, cause, redactor)
        yield TypicalFailure(route, cause, *shares[route, cause], example)


def _causes(trials: Sequence[Trial]) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    cards = [(trial.task.route, trial.card) for trial in trials if trial.card]
    causes = Counter((route, str(card.cause)) for route, card in cards if card.cause)
    return Counter(route for route, _ in cards), causes


def _example(before: Trial | None, after: Trial, cause: str, redactor: Redactor) -> Example | None:
    prompt = after.task.prompt.text

    def reply(trial: Trial) -> str:
        text = trial.outcome.answer.reply.content if trial.outcome.answer else ""
        return redactor.reply(text, prompt)[:_LONGEST_EXAMPLE]

    try:
        return Example(prompt[:_LONGEST_EXAMPLE], reply(after), reply(before) if before else None, cause)
    except RedactionFailed:
        return None


def _choice(route: str, sole: bool, run: Run, config: Config) -> Choice | None:
    """The cheapest side that holds up on the route: in dollars where all prices are known, else in tokens."""
    old = next(iter(run.trials))
    rows = {
        side: [row for row in own if (row.by, row.name) == ((ALL, "") if sole else ("route", route))]
        for side, own in run.rows.items()
        if run.verdicts[side] is not Verdict.INCONCLUSIVE
    }
    if not any(rows.values()):
        return None
    at_worst: dict[Side, float | None] = {old: None}
    for side, own in rows.items():
        # A side that regressed elsewhere gets no benefit of the doubt here.
        doubted = run.verdicts[side] is Verdict.REGRESSION
        if own and not (doubted and any(matters(row.comparison, config.paging) for row in own)):
            at_worst[side] = next((r.comparison.low for r in own if r.comparison.metric == PASS_RATE), -1)
    costs = {
        side: _cost_per_task([t for t in run.trials[side] if t.task.route == route]) for side in at_worst
    }
    priced = all(usd is not None for _, usd in costs.values())
    cheapest = min(costs, key=lambda side: costs[side][priced] or 0)
    tokens, usd = costs[cheapest]
    return Choice(route, cheapest.name, tokens, usd if priced else None, at_worst[cheapest])
