"""Reading which tools a request offers, and which its words demand or rule out."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.tools import ToolCalls, ToolChoice
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause

PHRASES = Phrases(__file__)


def read_offered(prompt: Prompt) -> Iterator[Rule]:
    if prompt.tools:
        yield ToolCalls({tool.name: tool.parameters for tool in prompt.tools})
        if prompt.forced_tool or prompt.tool_choice != "auto":
            yield ToolChoice("none" if prompt.tool_choice == "none" else "required", prompt.forced_tool)


def read_tool_use(clause: Clause) -> Iterator[Rule]:
    calling = PHRASES.calling.search(clause.plain)
    if (tools := PHRASES.any_tool.search(clause.plain)) and clause.negated(tools.end()):
        yield ToolChoice("none")
    elif calling and not COMMON.negator.search(re.split("[:,]", clause.plain[: calling.start()])[-1]):
        names = set(PHRASES.a_tool.findall(clause.unquote(clause.text))) - {"the", "a", "any"}
        if PHRASES.some_tool.search(clause.plain):
            yield ToolChoice("required")
        elif len(names) == 1:
            yield ToolChoice("required", names.pop())
