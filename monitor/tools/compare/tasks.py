"""What is compared, what each side is sent, and what comes back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from detectors.checks import Checklist, Scorecard
from detectors.checks.catalog.expected import Expected
from detectors.checks.habits import Departure
from detectors.checks.learning import example_of
from detectors.checks.traits import TraitMaker
from detectors.conversation import JsonObject, Prompt
from detectors.observation import Metric
from detectors.policy.probe_habits import ProbeHabits
from detectors.variants import REWORDINGS, Span, merged, without
from monitor.config.endpoints import ApiName, Endpoint
from monitor.providers import bodies
from monitor.providers.apis import REPLAYED
from monitor.replay.outcome import CallOutcome
from monitor.routes.checks import Scorer

ROBUSTNESS, ABLATION = "robustness", "ablation"


@dataclass(frozen=True, eq=False, repr=False)  # A model may be compared with itself.
class Side:
    name: str
    endpoint: Endpoint
    model: str
    system: str | None = None  # Redacted. It takes the place of each probe's own system prompt.


@dataclass(frozen=True, repr=False)
class Baseline:
    """What the daemon learnt of a probe before its model changed, in an incident that is still open."""

    incident: int
    usual: ProbeHabits
    maker: TraitMaker  # With the daemon's key, under which the habits are hashed.

    def departures(self, card: Scorecard, prompt: Prompt) -> dict[Metric, Departure | None]:
        card, found = self.usual.compared(card, example_of(card, self.maker, prompt))
        return {metric: found.get(metric) for metric in card.learnt}


@dataclass(frozen=True, repr=False)
class Task:
    """A probe, or a variant of one, as it is sent. Its text is redacted."""

    probe: int
    route: str
    api: ApiName
    body: JsonObject
    streamed: bool
    checklist: Checklist
    reply_tokens: int  # As expected.
    dimension: str = ""  # Of a suite's probe.
    study: str = ""
    variant: str = ""
    own_checks: Checklist | None = None  # What a new system prompt asks for. `checklist` is the old one's.
    served_by: tuple[str, str] = ("", "")
    baseline: Baseline | None = None

    @cached_property
    def prompt(self) -> Prompt:
        return bodies.prompt_of(self.api, self.body)


@dataclass(frozen=True, repr=False)
class Trial:
    task: Task
    outcome: CallOutcome
    card: Scorecard | None  # None when no reply came.
    departures: Mapping[Metric, Departure] = field(default_factory=dict)  # Their text is not redacted.


def under_old_prompt(task: Task, system: str | None, scorer: Scorer) -> Task:
    if system is None:
        return task
    edited = replace(task, body=REPLAYED[task.api].with_system_prompt(task.body, system))
    expected = next((c.rule.values for c in task.checklist.checks if isinstance(c.rule, Expected)), None)
    return replace(edited, checklist=scorer.checklist(task.route, edited.prompt, expected))


def under_new_prompt(old: Task, probe: Task, system: str | None, scorer: Scorer) -> Task:
    """Held to the old prompt's checks, or an edit that loses an instruction would pass for that very reason.

    A check that the new prompt restates, as with another word limit, follows the new prompt.
    """
    new = under_old_prompt(probe, system, scorer)
    if new is old:
        return old
    restated = {check.name: check for check in new.checklist.checks}
    checks = (restated.get(check.name) or replace(check, source=None) for check in old.checklist.checks)
    return replace(new, checklist=Checklist(tuple(checks)), own_checks=new.checklist)


def rewordings(task: Task) -> Iterator[Task]:
    prompt, stated = task.prompt, _stated(task)
    for name, reword in REWORDINGS.items() if stated else ():
        body = task.body
        for turn, spans in stated.items():
            body = _with_turn(task.api, body, prompt, turn, reword(prompt.turns[turn].text, spans))
        yield replace(task, body=body, study=ROBUSTNESS, variant=name)


def ablations(task: Task) -> Iterator[Task]:
    """The task without each of its constraints in turn, named after the checks that go with it."""
    prompt, checks = task.prompt, task.checklist.checks
    for turn, spans in _stated(task).items():
        for start, end in spans:
            gone = [
                c.name for c in checks if (at := c.source) and at.turn == turn and start <= at.start < end
            ]
            kept = Checklist(tuple(c for c in checks if c.name not in gone and set(c.needs).isdisjoint(gone)))
            text = without(prompt.turns[turn].text, [(start, end)])
            # The user's only sentence is the task itself.
            if text or prompt.turns[turn].role == "system":
                body = _with_turn(task.api, task.body, prompt, turn, text)
                yield replace(task, body=body, checklist=kept, study=ABLATION, variant=" + ".join(gone))


def _stated(task: Task) -> dict[int, list[Span]]:
    """Where the constraints stand in the turns that can be edited: a sole system turn, the last user's."""
    roles = [turn.role for turn in task.prompt.turns]
    editable = [roles.index("system")] if roles.count("system") == 1 else []
    editable += [turn for turn, role in enumerate(roles) if role == "user"][-1:]
    sources = [check.source for check in task.checklist.specific if check.source]
    spans = {turn: merged((at.start, at.end) for at in sources if at.turn == turn) for turn in editable}
    return {turn: found for turn, found in spans.items() if found}


def _with_turn(api: ApiName, body: JsonObject, prompt: Prompt, turn: int, text: str) -> JsonObject:
    is_system = prompt.turns[turn].role == "system"
    return (REPLAYED[api].with_system_prompt if is_system else REPLAYED[api].with_user_text)(body, text)
