"""Sends tasks and scores the replies, with the judge where the config names one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from detectors.checks import Checklist, Judgement, score
from monitor.judge.judge import Judge, Subject
from monitor.replay.outcome import CallOutcome
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import Side, Task, Trial


def with_questions(plan: Plan, judge: Judge) -> Plan:
    """Written once for each probe, so that all sides are asked the same."""
    written = judge.with_questions([_subject(task) for task in plan.probes])
    added = {
        task.probe: checklist.checks[len(task.checklist.checks) :] if checklist else ()
        for task, checklist in zip(plan.probes, written, strict=True)
    }
    tasks = {
        side: [replace(t, checklist=Checklist((*t.checklist.checks, *added[t.probe]))) for t in own]
        for side, own in plan.tasks.items()
    }
    return replace(plan, tasks=tasks)


def trials_of(
    sendings: Sequence[tuple[Side, Task]],
    replayer: Replayer,
    judge: Judge | None,
    on_outcome: Callable[[CallOutcome], object],
) -> list[Trial]:
    requests = [
        ReplayRequest(s.endpoint.name, s.model, t.api, t.body, t.streamed, t.reply_tokens, t.served_by)
        for s, t in sendings
    ]
    outcomes = replayer.send_all(requests, on_outcome=on_outcome)
    sent = [(task, outcome) for (_, task), outcome in zip(sendings, outcomes, strict=True)]
    judgements = _judgements(sent, judge) if judge else {}
    trials = []
    for place, (task, outcome) in enumerate(sent):
        judgement = judgements.get(place) or Judgement()
        card = score(task.checklist, outcome.answer.reply, judgement) if outcome.answer else None
        trials.append(Trial(task, outcome, card))
    return trials


def _judgements(sent: Sequence[tuple[Task, CallOutcome]], judge: Judge) -> dict[int, Judgement | None]:
    """By place in `sent`. Variants are measured by the rules alone."""
    # Sides that were sent the same share a subject, so that equal replies get one verdict.
    subjects = {(task.probe, id(task.body)): _subject(task) for task, _ in sent}
    asked = {
        place: (subjects[task.probe, id(task.body)], outcome.answer.reply)
        for place, (task, outcome) in enumerate(sent)
        if outcome.answer and not task.study
    }
    rulings = judge.rule_on(list(asked.values()))
    return {place: ruling.judgement for place, ruling in zip(asked, rulings, strict=True)}


def _subject(task: Task) -> Subject:
    return Subject(task.route, task.prompt, task.checklist)
