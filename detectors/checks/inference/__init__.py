"""From a prompt to its checks."""

from detectors.checks.catalog.behaviour import NotCutOff, NotEmpty, NotLooping, Refusal
from detectors.checks.catalog.json import Json, JsonSchema
from detectors.checks.catalog.tools import ToolCalls
from detectors.checks.checklist import Check, Checklist
from detectors.checks.rule import Rule
from detectors.conversation import Prompt


def infer(prompt: Prompt) -> Checklist:
    rules: list[Rule] = []
    if prompt.json_mode or prompt.json_schema or "JSON" in prompt.text:
        rules.append(Json())
    if prompt.json_schema:
        rules.append(JsonSchema(prompt.json_schema))
    if prompt.tools:
        rules.append(ToolCalls({tool.name: tool.parameters for tool in prompt.tools}))
    rules += [NotEmpty(), NotCutOff(), NotLooping(), Refusal()]
    return Checklist.of(Check(rule.name, rule) for rule in rules)
