"""Telling the providers' bodies apart by their own fields."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.providers import anthropic, chat, completions, converse, gemini, responses, sse
from monitor.providers.answer import Unusable
from monitor.providers.jsontext import parse_if_json


@dataclass(frozen=True, slots=True)
class Shape:
    api: ApiName | None  # None for a shape that is read but never sent.
    request_to_chat: Callable[[JsonObject], JsonObject]
    response_to_chat: Callable[[JsonObject], JsonObject]
    assemble: Callable[[list[JsonObject]], JsonObject]


def _shape(api: ApiName | None, module: Any) -> Shape:
    return Shape(api, module.request_to_chat, module.response_to_chat, module.assemble)


CHAT = Shape("openai-chat", dict, dict, chat.assemble)
RESPONSES = _shape("openai-responses", responses)
ANTHROPIC = _shape("anthropic", anthropic)
GEMINI = _shape(None, gemini)
CONVERSE = _shape(None, converse)
COMPLETIONS = _shape(None, completions)
SENT = {shape.api: shape for shape in (CHAT, RESPONSES, ANTHROPIC)}

_ANTHROPIC_EVENTS = ("message_start", "content_block_start", "content_block_delta", "message_delta", "ping")
_ANTHROPIC_KEYS = {"anthropic_version", "stop_sequences"}
_CONVERSE_KEYS = {"stopReason", "messageStart", "contentBlockStart", "contentBlockDelta"}
_GEMINI_KEYS = {"candidates", "promptFeedback", "prompt_feedback"}
_COMPLETION_KEYS = {"generation", "completion", "outputText", "results", "outputs", "done"}


def request_shape(request: JsonObject, answered_in: Shape | None) -> Shape | None:
    """A plain conversation looks alike in two APIs; the response then tells which it was."""
    if "messages" not in request:
        if "contents" in request:
            return GEMINI
        if isinstance(request.get("prompt", request.get("inputText")), str | list):
            return COMPLETIONS
        return RESPONSES if request.keys() & {"input", "previous_response_id", "prompt"} else None
    if request.keys() & {"inferenceConfig", "toolConfig", "modelId"} or answered_in is CONVERSE:
        return CONVERSE
    tools = request.get("tools") or ()
    if request.get("system") or request.keys() & _ANTHROPIC_KEYS or any("input_schema" in t for t in tools):
        return ANTHROPIC
    if answered_in is ANTHROPIC and all(m.get("role") in ("user", "assistant") for m in request["messages"]):
        return ANTHROPIC
    return CHAT


def response_shape(body: JsonObject) -> Shape | None:
    """The shape of a response, or of one event of a stream."""
    if (choices := body.get("choices")) is not None:
        kinds = choices[0].keys() & {"text", "message", "delta"} if choices else None
        return COMPLETIONS if kinds == {"text"} else CHAT
    kind, output = str(body.get("type")), body.get("output")
    if kind.startswith("response.") or (isinstance(output, list) and _has_items(body)):
        return RESPONSES
    if kind in _ANTHROPIC_EVENTS or ("content" in body and (kind == "message" or "stop_reason" in body)):
        return ANTHROPIC
    if body.keys() & _GEMINI_KEYS:
        return GEMINI
    if body.keys() & _CONVERSE_KEYS or (isinstance(output, dict) and "message" in output):
        return CONVERSE
    return COMPLETIONS if body.keys() & _COMPLETION_KEYS and "message" not in body else None


def _has_items(body: JsonObject) -> bool:
    kinds = (item.get("type") for item in body["output"] if isinstance(item, dict))
    return body.get("object") == "response" or any(kind in ("message", "function_call") for kind in kinds)


def whole_response(response: Any, expected: Shape | None = None) -> tuple[Shape | None, Any]:
    """The shape and the body of a response given whole, as a list of events or as SSE text."""
    if isinstance(response, list) and response and all(isinstance(line, str) for line in response):
        text = "\n".join(response)
        response = text if sse.is_event_stream(text) else list(map(parse_if_json, response))
    if isinstance(response, str) and sse.is_event_stream(response):
        response = sse.events_in(response)
    events = [each for each in (response if isinstance(response, list) else [response]) if type(each) is dict]
    shape = next(filter(None, map(response_shape, events)), expected)
    if shape and any(event.get("error") or event.get("type") == "error" for event in events):
        raise Unusable("error")
    if shape is None or not isinstance(response, list):
        return shape, response
    return shape, shape.assemble(events)
