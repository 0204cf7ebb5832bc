"""A request and a reply as the checks see them, whichever API carried them."""

from dataclasses import dataclass, field
from typing import Any, Literal

JsonObject = dict[str, Any]
Role = Literal["system", "user", "assistant", "tool"]
Finish = Literal["stop", "length", "tool_calls", "refusal", "missing", "other"]


@dataclass(frozen=True, slots=True)
class Turn:
    """One message. Developer messages are `system`; tool results are `tool`, never `user`."""

    role: Role
    text: str


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    parameters: JsonObject  # A JSON Schema; empty when the request gives none.


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: str  # As the model wrote them, so not always valid JSON.


@dataclass(frozen=True, slots=True)
class Prompt:
    turns: tuple[Turn, ...]
    tools: tuple[Tool, ...] = ()
    tool_choice: Literal["auto", "none", "required"] = "auto"
    forced_tool: str | None = None
    json_mode: bool = False
    json_schema: JsonObject | None = None
    max_tokens: int | None = None
    stop: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(turn.text for turn in self.turns)

    @property
    def last_user_text(self) -> str:
        return next((turn.text for turn in reversed(self.turns) if turn.role == "user"), "")


NO_PROMPT = Prompt(())


@dataclass(frozen=True, slots=True)
class Reply:
    text: str  # Visible text only: no reasoning.
    tool_calls: tuple[ToolCall, ...] = ()
    finish: Finish = "stop"  # It is `missing` where a stream ended without saying why.
    reasoned: bool = False  # Some of the output went on hidden reasoning.
    shows_reasoning: bool = False  # It came with a `<think>` block, which `text` leaves out.
    prompt: Prompt = field(default=NO_PROMPT, compare=False, repr=False)  # What it answers, for users' rules.

    @property
    def content(self) -> str:
        """Everything that the caller receives: the text, then each tool call."""
        calls = (f"{call.name}({call.arguments})" for call in self.tool_calls)
        return "\n".join(filter(None, (self.text, *calls)))
