"""What a tracer may have left out of a request that it logged in parts, as far as the call shows.

The names are those of monitor/logs/reasons.toml.
"""

import re
from collections.abc import Iterator

from detectors.conversation import JsonObject, Prompt, ToolCall
from monitor.logs.formats.fields import follow
from monitor.logs.formats.messages import has_lost_turns
from monitor.logs.formats.requests import LoggedRequest
from monitor.providers import bodies, chat
from monitor.providers.addresses import OPENAI_APIS
from monitor.providers.answer import Answer
from monitor.providers.costs import estimate_input_tokens
from monitor.providers.safe_json import parse_if_json

# With one of these, a replay would be another task.
BLOCKING = ("lost_turns", "missing_history", "no_tools", "no_schema", "no_model_id")
_REASONER = re.compile(r"(^|[/.])(o\d|gpt-[5-9])|gemini-(2\.5|[3-9])|claude-[a-z]+-(4[.-][6-9]|[5-9])")
_MAY_THINK = re.compile(r"claude-([a-z]+-4|3-7)")
_REASONING_SETTINGS = {"reasoning", "reasoning_effort", "thinking", "thinkingConfig", "effort"}
_BEDROCK_ID = re.compile(r"arn:|([a-z-]+\.)+[a-z]")
_ASKS_FOR_JSON = re.compile(r"json|\{", re.IGNORECASE)
_UNLOGGED_TOKENS = 1000  # More than a provider's own additions to a prompt.


def missing_from(
    request: LoggedRequest, fields: JsonObject, prompt: Prompt, answer: Answer | None
) -> Iterator[str]:
    if request.origin == "text":
        yield "sent_as_chat"
    if request.origin != "parts" or not fields.get("traced"):
        return
    yield from _from_conversation(request, prompt, answer)
    model = request.in_chat_form.get("model") or ""
    is_named = _BEDROCK_ID.match(model) if request.api == "bedrock-converse" else model
    if request.api != "openai-chat" and not is_named:
        yield "no_model_id"
    # LangChain lists all its parameters, though it writes a schema as the name of its class.
    logged_format = follow(fields.get("parameters"), ("response_format",))
    has_all = follow(fields.get("parameters"), ("_type",)) is not None
    if not prompt.json_mode and (states_json(fields) or logged_format or (not has_all and _is_json(answer))):
        yield "maybe_schema" if _ASKS_FOR_JSON.search(prompt.text) else "no_schema"
    wanted = follow(request.in_chat_form, ("response_format", "json_schema")) or {}
    if request.api in OPENAI_APIS and wanted.get("name") == chat.UNNAMED_SCHEMA and not wanted.get("strict"):
        yield "maybe_strict"
    if not has_all:
        yield from _from_parameters(request, model, prompt, answer)


def states_json(fields: JsonObject) -> bool:
    return fields.get("output_type") == "json"


def _is_json(answer: Answer | None) -> bool:
    return answer is not None and isinstance(parse_if_json(answer.reply.text), dict)


def _from_conversation(request: LoggedRequest, prompt: Prompt, answer: Answer | None) -> Iterator[str]:
    messages = request.in_chat_form["messages"]
    if has_lost_turns(messages):
        yield "lost_turns"
    earlier = (call["function"] for message in messages for call in chat.calls_of(message))
    called = [
        *(ToolCall(f["name"], f["arguments"]) for f in earlier),
        *(answer.reply.tool_calls if answer else ()),
    ]
    known = {tool.name: tool.parameters.keys() - {"type"} for tool in prompt.tools}
    is_in_loop = messages[-1]["role"] == "tool"
    if not known and (is_in_loop or (answer and answer.reply.tool_calls)):
        yield "no_tools"
    if any(known.get(call.name) == set() and call.arguments != "{}" for call in called):
        yield "no_tools"  # Their names were logged without their parameters.
    if is_in_loop and _REASONER.search(request.in_chat_form.get("model") or ""):
        yield "reasoning_removed"


def _from_parameters(
    request: LoggedRequest, model: str, prompt: Prompt, answer: Answer | None
) -> Iterator[str]:
    settings = bodies.settings_of(request.body)
    reasons = _REASONER.search(model) or (answer and answer.reply.reasoned)
    has_temperature = "temperature" in settings
    may_think = _MAY_THINK.search(model) and not has_temperature  # Claude takes none while it thinks.
    if (reasons or may_think) and not settings.keys() & _REASONING_SETTINGS:
        yield "maybe_reasoning"
    # Tracers miss the newer name of OpenAI's cap, and most of Gemini's settings.
    if request.api == "gemini" or not (prompt.max_tokens if reasons else has_temperature):
        yield "maybe_sampling"
    if prompt.tools and not request.in_chat_form.get("tool_choice"):
        yield "maybe_tool_choice"
    if request.api == "openai-responses":
        logged = answer.usage.input_tokens if answer and answer.usage else 0
        if logged > 2 * estimate_input_tokens(request.body) + _UNLOGGED_TOKENS:
            yield "missing_history"
        elif len(prompt.turns) == 1:
            yield "maybe_history"
