"""From a prompt to its checks. A wrong check costs more than a missing one, so what is unclear gets none."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.answers import Citations
from detectors.checks.catalog.behaviour import NotCutOff, NotEmpty, NotLooping, Refusal
from detectors.checks.catalog.json import Json, JsonSchema
from detectors.checks.catalog.language import Language, NoStrayScript, languages_of, scripts_in
from detectors.checks.catalog.tools import ToolCalls, ToolChoice
from detectors.checks.checklist import Check, Checklist, Source
from detectors.checks.inference.amendments import is_settled, standing_demands, system_demands
from detectors.checks.inference.languages import UsersLanguage
from detectors.checks.inference.lifetimes import ACKNOWLEDGEMENT, AMENDMENT
from detectors.checks.inference.precedents import implied_by_examples
from detectors.checks.inference.reconcile import reconcile
from detectors.checks.inference.triggers import applies
from detectors.checks.inference.turns import Demand, Reading, read_data, read_system, read_user
from detectors.checks.rule import Rule
from detectors.conversation import Prompt, Turn

_TINY_CAP = 10
_MOST_CASES = 100
_SOURCE_ID = re.compile(
    r"""(?:^[ \t*-]{0,4}|(?<=[.:。] ))[\[【]([^\[\]【】\n]{0,14}\d[\w.-]{0,20})[\]】]"""
    r"""|\b(?:id|index)["']?[=:] ?["']?([\w.-]{1,30})"""
    r"|^((?:doc(?:ument)?|source|passage|文档|资料) ?\d{1,3})[:：]",
    re.M | re.I,
)


def infer(prompt: Prompt) -> Checklist:
    turns = enumerate(prompt.turns)
    system = [read_system(turn.text, index) for index, turn in turns if turn.role == "system"]
    fixed = system_demands(system)
    is_data = is_settled(fixed) and not AMENDMENT.search(prompt.last_user_text.lower())
    user = list(_user_readings(prompt, is_data))
    if due := _triggered(system + user[:-1], prompt):
        fixed = system_demands([*system, Reading(tuple(due))])
    standing = standing_demands(fixed, user, any(reading.input_is_data for reading in system))
    demands = list(_with_parameters(standing, prompt))
    says_nothing = all(demand.rule.kind == "no_preamble" for demand in demands)
    if says_nothing and not any(reading.change or reading.resets for reading in user):
        demands += [Demand(rule, None) for rule in implied_by_examples(prompt)]
    rules = (
        *_tool_rules(prompt),
        *_citation_rules(prompt, system + user),
        *_generic_rules(prompt, system + user),
    )
    return Checklist((*reconcile(demands), *(Check(rule.name, rule) for rule in rules)))


def _user_readings(prompt: Prompt, is_data: bool) -> Iterator[Reading]:
    earlier = ""
    for index, turn in enumerate(prompt.turns):
        if turn.role != "user":
            continue
        reading = read_data(turn.text) if is_data else read_user(turn.text, index, earlier)
        if reading.demands and any(map(_only_agrees, prompt.turns[index + 1 : index + 2])):
            # The turn set no task, so its rules are for the turns to come.
            reading = replace(reading, demands=tuple(replace(d, standing=True) for d in reading.demands))
        earlier = turn.text
        yield reading


def _triggered(readings: list[Reading], prompt: Prompt) -> list[Demand]:
    """The rules for a case that the last user turn plainly is."""
    exceptions = [d for reading in readings for d in reading.exceptions if d.standing][:_MOST_CASES]
    return [d for d in exceptions if d.source and applies(d.rule, d.source.words, prompt.last_user_text)]


def _only_agrees(turn: Turn) -> bool:
    return (
        turn.role == "assistant" and len(turn.text) < 100 and bool(ACKNOWLEDGEMENT.search(turn.text.lower()))
    )


def _is_due(choice: ToolChoice, source: Source | None, prompt: Prompt) -> bool:
    if not prompt.tools or prompt.tool_choice != "auto" or prompt.forced_tool:
        return False
    is_offered = choice.tool in (None, *(tool.name for tool in prompt.tools))
    if choice.choice == "none" or not source:
        return True
    return (
        is_offered
        and prompt.turns[-1].role != "tool"
        and applies(choice, source.words, prompt.last_user_text)
    )


def _with_parameters(demands: list[Demand], prompt: Prompt) -> Iterator[Demand]:
    """A request's parameters bind the provider, so they outrank its words."""
    forced = prompt.json_mode or prompt.json_schema is not None
    if forced:
        yield Demand(Json(), None)
    if prompt.json_schema:
        yield Demand(JsonSchema(prompt.json_schema), None)
    for demand in demands:
        rule = demand.rule
        if isinstance(rule, UsersLanguage):
            languages = languages_of(prompt.last_user_text)
            if len(languages := languages - {"japanese"} or languages) == 1:
                yield replace(demand, rule=Language(languages.pop()))
        elif isinstance(rule, ToolChoice):
            if _is_due(rule, demand.source, prompt):
                yield demand
        elif not (forced and rule.whole_reply) and not (prompt.json_schema and rule.kind.startswith("json")):
            yield demand


def _tool_rules(prompt: Prompt) -> Iterator[Rule]:
    if prompt.tools:
        yield ToolCalls({tool.name: tool.parameters for tool in prompt.tools})
        if prompt.forced_tool or prompt.tool_choice != "auto":
            yield ToolChoice("none" if prompt.tool_choice == "none" else "required", prompt.forced_tool)


def _citation_rules(prompt: Prompt, readings: list[Reading]) -> Iterator[Rule]:
    if any(reading.cites for reading in readings):
        given = "\n".join(turn.text for turn in prompt.turns if turn.role != "assistant")
        if ids := tuple(dict.fromkeys(filter(str.strip, map("".join, _SOURCE_ID.findall(given))))):
            yield Citations(ids)


def _generic_rules(prompt: Prompt, readings: list[Reading]) -> Iterator[Rule]:
    yield NotEmpty()
    yield NotCutOff(tiny_cap=prompt.max_tokens is not None and prompt.max_tokens <= _TINY_CAP)
    if not any(reading.wants_repetition for reading in readings):
        yield NotLooping()
    fallbacks = tuple(fallback for reading in readings for fallback in reading.fallbacks)
    yield Refusal(any(reading.may_decline for reading in readings), fallbacks)
    if all(reading.scripts is not None for reading in readings):
        scripts = {script for reading in readings for script in reading.scripts or ()}
        for turn in prompt.turns:
            if turn.role in ("tool", "assistant") and not turn.text.isascii():
                scripts.update(scripts_in(turn.text))
        yield NoStrayScript(tuple(sorted(scripts | {"han"} if "kana" in scripts else scripts)))
