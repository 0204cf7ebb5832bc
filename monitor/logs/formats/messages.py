"""Messages and tools as tracing libraries write them, turned into chat form."""

from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.wire import anthropic, chat, converse, gemini
from monitor.wire.jsontext import as_text, parse_if_json

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "bot": "assistant",
    "chatbot": "assistant",
}
_CHAT_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_CHAT_PARTS = ("image_url", "input_audio", "file", "refusal")
_HIDDEN_PARTS = ("reasoning", *anthropic.THINKING)


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    message = value["message"] if isinstance(value.get("message"), dict) else value
    has_body = message.keys() & {"content", "contents", "parts", "tool_calls", "function_call"}
    return bool(has_body and (_role(message) in _CHAT_ROLES or "finish_reason" in message))


def chat_messages(given: list[Any]) -> list[JsonObject]:
    """Messages that are in chat form already come back untouched."""
    return [each for message in given for each in ([message] if _is_chat(message) else _converted(message))]


def _is_chat(message: Any) -> bool:
    if not isinstance(message, dict) or message.get("role") not in _CHAT_ROLES:
        return False
    content = message.get("content")
    if isinstance(content, str) and "tool_calls" not in message:
        return True
    calls = message.get("tool_calls") or ()
    if "parts" in message or "contents" in message or not all(map(_is_chat_call, calls)):
        return False
    return all(map(_is_chat_part, content)) if isinstance(content, list) else not isinstance(content, dict)


def _is_chat_call(call: Any) -> bool:
    return (
        "id" in call and "type" in call and isinstance(call["function"].get("arguments"), str)
        if "function" in call
        else False
    )


def _is_chat_part(part: Any) -> bool:
    return isinstance(part, dict) and (
        part.get("type") in _CHAT_PARTS or (part.get("type") == "text" and "text" in part)
    )


def _role(message: JsonObject) -> str:
    role = str(message.get("role") or message.get("type")).lower()
    return _ROLES.get(role, role)


def _converted(given: Any) -> list[JsonObject]:
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    message = given.get("message", given)
    role = _role(message) if message.keys() & {"role", "type"} else "user"
    content = message.get("parts") or message.get("contents") or message.get("content")
    parts = [*parts_in(content), *calls_in(message)]
    if role == "tool" and not any("role" in part for part in parts):
        return [chat.tool_result(chat.answered_call(message), chat.content_from(parts))]
    return chat.messages_from(role, parts)


def calls_in(message: JsonObject) -> Iterator[JsonObject]:
    old_style = [message["function_call"]] if message.get("function_call") else []
    for given in parse_if_json(message.get("tool_calls")) or old_style:
        call = given.get("tool_call", given)
        function = call.get("function", call)
        yield chat.tool_call(
            call.get("id"), function["name"], function.get("arguments", function.get("args"))
        )


def parts_in(content: Any) -> Iterator[JsonObject]:
    if isinstance(content, list):
        for part in content:
            yield from _part(part)
    elif content is not None:
        yield chat.text_part(as_text(content))


def _part(given: Any) -> Iterator[JsonObject]:
    if isinstance(given, str):
        yield chat.text_part(given)
        return
    part = given.get("message_content", given)
    match part.get("type"):
        case None:
            yield from list(gemini.parts_of([part])) or converse.parts_of([] if "thought" in part else [part])
        case "text" | "input_text" | "output_text":
            yield chat.text_part(as_text(part["text"] if "text" in part else part["content"]))
        case "tool_call":
            yield chat.tool_call(part.get("id"), part["name"], part.get("arguments"))
        case "tool_call_response":
            yield chat.tool_result(part.get("id"), as_text(part.get("response", part.get("result"))))
        case "tool_use" | "tool_result":
            yield from anthropic.parts_of([part])
        case kind if kind not in _HIDDEN_PARTS:
            yield chat.MEDIA


def chat_tools(given: list[Any]) -> list[JsonObject]:
    """Function definitions in any of the usual forms. Tools that run on the provider are left out."""
    tools = []
    for each in map(parse_if_json, given):
        tool = parse_if_json(each["tool"]["json_schema"]) if "tool" in each else each
        function = tool.get("function", tool)
        if "name" in function and tool.get("type") in (None, "function", "custom"):
            schema = parse_if_json(function.get("parameters", function.get("input_schema")))
            tools.append(chat.function_tool(function, schema))
    return tools
