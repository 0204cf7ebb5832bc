"""From a prompt to its checks. A wrong check costs more than a missing one, so what is unclear gets none.

`text` cuts a turn into clauses, `readers` find the rules in each, and `turns` works out which still stand.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from detectors.checks.checklist import Check, Checklist
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.readers import behaviour, citations, json, language, reader_name, tools
from detectors.inference.reconcile import reconcile
from detectors.inference.turns.cases import is_call_due
from detectors.inference.turns.continuation import left_to_the_model
from detectors.inference.turns.examples import read_examples
from detectors.inference.turns.history import read_turns
from detectors.inference.turns.summary import Requirement


def infer(prompt: Prompt) -> Checklist:
    turns, standing = read_turns(prompt)
    required = list(_with_parameters(left_to_the_model(standing, prompt), prompt))
    says_nothing = all(requirement.rule.kind == "no_preamble" for requirement in required)
    if says_nothing and not any(turn.edit or turn.resets for turn in turns):
        required += (Requirement(rule, reader_name(read_examples)) for rule in read_examples(prompt))
    of_the_request: dict[Callable[..., object], Iterable[Rule]] = {
        tools.read_offered: tools.read_offered(prompt),
        citations.read_sources: citations.read_sources(prompt) if any(turn.cites for turn in turns) else (),
        behaviour.read_generic: behaviour.read_generic(prompt, [turn.allows for turn in turns]),
    }
    others = (Check(r.name, r, reader=reader_name(by)) for by, rules in of_the_request.items() for r in rules)
    return Checklist((*reconcile(required), *others))


def _with_parameters(standing: list[Requirement], prompt: Prompt) -> Iterator[Requirement]:
    """A request's parameters bind the provider, so they outrank its words."""
    forced = [Requirement(rule, reader_name(json.read_parameters)) for rule in json.read_parameters(prompt)]
    yield from forced
    for requirement in standing:
        rule = requirement.rule
        if isinstance(rule, language.UsersLanguage):
            if spoken := language.users_language(prompt):
                yield replace(requirement, rule=spoken)
        elif rule.kind == "tool_choice":
            if is_call_due(requirement, prompt):
                yield requirement
        elif not (forced and rule.whole_reply) and not (prompt.json_schema and rule.kind.startswith("json")):
            yield requirement
