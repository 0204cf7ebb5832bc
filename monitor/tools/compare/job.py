"""One comparison, from names to a summary. It writes nothing to the database."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from alerts.compare.values import ComparisonSummary
from alerts.phrases import amount, listing
from detectors.observation import Metric
from monitor.config import Config
from monitor.errors import UserError
from monitor.judge.judge import Judge
from monitor.judge.same_maker import family_warning
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.destination import deployment_named
from monitor.routes.permissions import may_judge
from monitor.tools.compare.files import read_text
from monitor.tools.compare.gate import Run, run_gate
from monitor.tools.compare.panel import ProbeFinder
from monitor.tools.compare.plan import Plan, Study, planned, quote
from monitor.tools.compare.summary import summarise
from monitor.tools.compare.tasks import Side, Task, under_new_prompt, under_old_prompt
from monitor.tools.compare.trials import trials_of, with_questions
from monitor.tools.preview import Previewer


@dataclass(frozen=True)
class CompareRequest:
    deployments: Sequence[str]  # Each as ENDPOINT/MODEL, the old one first.
    routes: Sequence[str] = ()
    file: Path | None = None
    old_system: Path | None = None
    new_system: Path | None = None
    studies: Sequence[Study] = ()
    suite: str | None = None
    wants_examples: bool = False

    def __post_init__(self) -> None:
        if self.suite and (self.file or self.routes or self.old_system or self.new_system):
            raise UserError("a suite brings its own prompts; leave out --from, --route and system prompts")


def compare(config: Config, asked: CompareRequest, notes: Console) -> ComparisonSummary:
    settings = config.compare
    previewer = Previewer(config)
    finder = ProbeFinder(previewer, asked.routes, notes.print)
    sides = _sides(config, asked, previewer)
    budget = MemoryBudget(settings.cap, settings.in_dollars)
    # Only the endpoints in use need their keys.
    used = {side.endpoint.name for side in sides} | ({config.judge.endpoint} if config.judge else set())
    with Replayer(list(map(config.endpoint, used)), budget) as replayer:
        probes = finder.suite(asked.suite) if asked.suite else finder.find(sides, asked.file)
        plan = planned(_tasks(probes, sides, previewer.scorer, asked), asked.studies, config)
        notes.print(quote(plan, len(probes)))
        judge = Judge(config, replayer, previewer.redactor) if config.judge else None
        run = _replayed(plan, replayer, judge, notes)
    spent = f"${budget.spent:,.2f}" if settings.in_dollars else f"{amount(budget.spent)} tokens"
    notes.print(f"Spent {spent}.")
    warnings = list(_about_the_judge(config, judge, run)) if judge else []
    summary = summarise(plan, run, warnings, previewer.redactor, examples=asked.wants_examples)
    if len(summary.old.studies) < len(asked.studies):
        notes.print(
            "Some variants are not shown: too few answered probes state a constraint that can be moved."
        )
    return summary


def _sides(config: Config, asked: CompareRequest, previewer: Previewer) -> list[Side]:
    old, *new = asked.deployments
    if not new and asked.old_system == asked.new_system:
        raise UserError(
            "name a second model as ENDPOINT/MODEL, or a new system prompt with --new-system FILE"
        )
    sides = []
    for name, file in [(old, asked.old_system), *((name, asked.new_system) for name in new or [old])]:
        endpoint, model = deployment_named(config.endpoints, name)
        side = Side(f"{endpoint.name}/{previewer.labels.model(model)}", endpoint, model)
        if file:
            side = replace(side, name=f"{side.name} + {file}", system=_system(file, previewer.redactor))
        sides.append(side)
    return sides


def _system(file: Path, redactor: Redactor) -> str:
    if not (text := read_text(file).strip()):
        raise UserError(f"{file} is empty; write the system prompt in it")
    try:
        return redactor.reply(text, "")
    except RedactionFailed as failure:
        raise UserError(f"{file}: {failure.in_words}") from None


def _tasks(
    probes: Sequence[Task], sides: Sequence[Side], scorer: Scorer, asked: CompareRequest
) -> dict[Side, list[Task]]:
    routes = sorted({probe.route for probe in probes})
    if (asked.old_system or asked.new_system) and len(routes) > 1 and not asked.routes:
        raise UserError(f"say with --route which route the system prompt is for: {listing(routes, 10)}")
    old, *new = sides
    baseline = [under_old_prompt(probe, old.system, scorer) for probe in probes]
    pairs = list(zip(baseline, probes, strict=True))
    return {old: baseline} | {
        side: [under_new_prompt(*pair, side.system, scorer) for pair in pairs] for side in new
    }


def _replayed(plan: Plan, replayer: Replayer, judge: Judge | None, notes: Console) -> Run:
    with Progress(console=notes, transient=True, disable=not notes.is_terminal) as progress:
        bar = progress.add_task("Replaying", total=plan.replays)
        send = partial(trials_of, replayer=replayer, judge=judge, on_outcome=lambda _: progress.advance(bar))
        return run_gate(with_questions(plan, judge) if judge else plan, send, random.Random(0))


def _about_the_judge(config: Config, judge: Judge, run: Run) -> Iterator[str]:
    cards = [t.card for own in run.trials.values() for t in own if t.card and may_judge(config, t.task.route)]
    if not any(may_judge(config, t.task.route) for own in run.trials.values() for t in own):
        yield "The judge was not asked, since `judge.routes` lists none of these probes' routes."
    if unjudged := sum(Metric.JUDGED not in card.observation.rates for card in cards):
        why = judge.last_failure or "it wrote no questions, or its answers were unreadable or did not agree"
        yield f"The judge gave no verdict on {unjudged:,} of {len(cards):,} replies: {why}."
    if cards and (warning := family_warning(config, (side.model for side in run.trials))):
        yield warning
