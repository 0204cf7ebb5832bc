"""One comparison, from names to a summary. It writes nothing to the database."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from alerts.phrases import listing
from alerts.report.contest import Summary
from alerts.report.wording import amount
from detectors.checks import score
from monitor.compare.gate import Run, run_gate
from monitor.compare.panel import Gatherer, read_text
from monitor.compare.plan import Plan, Study, planned, quote
from monitor.compare.summary import summarise
from monitor.compare.tasks import Side, Task, Trial, under_new_prompt, under_old_prompt
from monitor.config import Config
from monitor.errors import UserError
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.requests import ReplayRequest
from monitor.replay.routing import deployment_named


@dataclass(frozen=True)
class Question:
    deployments: Sequence[str]  # Each as ENDPOINT/MODEL, the old one first.
    routes: Sequence[str] = ()
    file: Path | None = None
    old_system: Path | None = None
    new_system: Path | None = None
    studies: Sequence[Study] = ()
    wants_examples: bool = False


def compare(config: Config, question: Question, notes: Console) -> Summary:
    settings = config.compare
    gatherer = Gatherer(config, question.routes, notes.print)
    sides = _sides(config, question, gatherer.redactor)
    budget = MemoryBudget(settings.cap, settings.in_dollars)
    # Only the endpoints in use need their keys.
    with Replayer(list({side.endpoint.name: side.endpoint for side in sides}.values()), budget) as replayer:
        probes = gatherer.gather(sides, question.file)
        plan = planned(_tasks(probes, sides, gatherer, question), question.studies, settings)
        notes.print(quote(plan, len(probes), settings))
        run = _replayed(plan, replayer, config, notes)
    spent = f"${budget.spent:,.2f}" if settings.in_dollars else f"{amount(budget.spent)} tokens"
    notes.print(f"Spent {spent}.")
    summary = summarise(plan, run, config, gatherer.redactor if question.wants_examples else None)
    if len(summary.old.studies) < len(question.studies):
        notes.print(
            "Some variants are not shown: too few answered probes state a constraint that can be moved."
        )
    return summary


def _sides(config: Config, question: Question, redactor: Redactor) -> list[Side]:
    old, *new = question.deployments
    if not new and question.old_system == question.new_system:
        raise UserError(
            "name a second model as ENDPOINT/MODEL, or a new system prompt with --new-system FILE"
        )
    sides = []
    for name, file in [(old, question.old_system), *((name, question.new_system) for name in new or [old])]:
        side = Side(name, *deployment_named(config.endpoints, name))
        sides.append(replace(side, name=f"{name} + {file}", system=_system(file, redactor)) if file else side)
    return sides


def _system(file: Path, redactor: Redactor) -> str:
    if not (text := read_text(file).strip()):
        raise UserError(f"{file} is empty; write the system prompt in it")
    try:
        return redactor.text(text)
    except RedactionFailed as failure:
        raise UserError(f"{file} could not be redacted ({failure.reason}); shorten it") from None


def _tasks(
    probes: Sequence[Task], sides: Sequence[Side], gatherer: Gatherer, question: Question
) -> dict[Side, list[Task]]:
    routes = sorted({probe.route for probe in probes})
    if (question.old_system or question.new_system) and len(routes) > 1 and not question.routes:
        raise UserError(f"say with --route which route the system prompt is for: {listing(routes, 10)}")
    old, *new = sides
    baseline = [under_old_prompt(probe, old.system, gatherer.scorer) for probe in probes]
    pairs = list(zip(baseline, probes, strict=True))
    return {old: baseline} | {
        side: [under_new_prompt(*pair, side.system, gatherer.scorer) for pair in pairs] for side in new
    }


def _replayed(plan: Plan, replayer: Replayer, config: Config, notes: Console) -> Run:
    with Progress(console=notes, transient=True, disable=not notes.is_terminal) as progress:
        bar = progress.add_task("Replaying", total=plan.replays)

        def send(sendings: Sequence[tuple[Side, Task]]) -> list[Trial]:
            requests = [
                ReplayRequest(side.endpoint.name, side.model, task.api, task.body, task.streamed)
                for side, task in sendings
            ]
            outcomes = replayer.send_all(requests, on_outcome=lambda _: progress.advance(bar))
            return [
                Trial(task, outcome, score(task.checklist, outcome.answer.reply) if outcome.answer else None)
                for (_, task), outcome in zip(sendings, outcomes, strict=True)
            ]

        return run_gate(plan, send, config.paging, random.Random())
