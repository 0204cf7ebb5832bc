"""Tool calls: scored, never run."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from detectors.checks.catalog.json import parse
from detectors.checks.catalog.schema import validate
from detectors.checks.rule import FormatRule
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import JsonObject, Reply, ToolCall

_CALL_AS_TEXT = re.compile(
    r"""(?<![\w-])([\w-]{1,64}+)(?:\((?:\s{0,9}\{|\w{1,40}\s?=|["'])|(?:\[ARGS\]|:)?\s{0,2}\{\s{0,9}")"""
    r"""|"(?:name|tool|function|tool_name|action)"\s?:\s{0,9}"(?:functions\.)?([\w.-]{1,64})\""""
    r"""|(?:<function=|<invoke name="|to=functions\.)([\w.-]{1,64})"""
)
_CALL_MARKUP = ("<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<function_calls>")


class ToolRule(FormatRule):
    dimension = "tools"
    reads_calls = True
    has_lenient_reading = False


@dataclass(frozen=True)
class ToolCalls(ToolRule):
    """Each call names a known tool and fits its schema, and none is written out as text."""

    tools: dict[str, JsonObject]

    kind = "tool_calls"
    scorer_version = 2

    def check(self, reply: Reply) -> Outcome:
        if not reply.tool_calls:
            if self._leaks(reply.text):
                return missed("a call is written as text, and none is made", Cause.CALL_AS_TEXT)
            return met("no call", choice="(no tool)")
        failure = next(filter(None, map(self._fault, reply.tool_calls)), None)
        first = min(call.name for call in reply.tool_calls)  # Parallel calls come in any order.
        outcome = failure or met(f"{len(reply.tool_calls)} valid calls")
        return replace(outcome, choice=first if first in self.tools else None)

    def _fault(self, call: ToolCall) -> Outcome | None:
        if call.name not in self.tools:
            return missed(f"calls none of the {len(self.tools)} known tools", Cause.UNKNOWN_TOOL)
        arguments = parse(call.arguments.strip() or "{}")
        if not isinstance(arguments, dict):
            return missed("the arguments are not a JSON object", Cause.BAD_ARGUMENTS)
        outcome = validate(arguments, self.tools[call.name])
        return replace(outcome, cause=Cause.BAD_ARGUMENTS) if outcome.verdict.failed else None

    def _leaks(self, text: str) -> bool:
        named = (call[1] or call[2] or call[3] for call in _CALL_AS_TEXT.finditer(text))
        return any(markup in text for markup in _CALL_MARKUP) or any(name in self.tools for name in named)

    def describe(self) -> str:
        return f"valid calls to {', '.join(self.tools)}"


@dataclass(frozen=True)
class ToolChoice(ToolRule):
    choice: Literal["none", "required"] = "required"
    tool: str | None = None

    kind = "tool_choice"

    def check(self, reply: Reply) -> Outcome:
        calls = reply.tool_calls
        if bool(calls) != (self.choice == "required"):
            return missed(f"{len(calls)} calls, with tool_choice {self.choice}", Cause.WRONG_TOOL)
        if self.tool and any(call.name != self.tool for call in calls):
            return missed("calls another tool than the forced one", Cause.WRONG_TOOL)
        return met(f"{len(calls)} calls")

    def describe(self) -> str:
        return "no tool call" if self.choice == "none" else f"a call to {self.tool or 'a tool'}"
