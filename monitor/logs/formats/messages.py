"""Messages and tools as tracing libraries write them, turned into chat form."""

import re
from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.apis import anthropic, bedrock_converse, gemini
from monitor.providers.safe_json import as_text, parse_if_json

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "bot": "assistant"}
_CHAT_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_CHAT_PARTS = ("image_url", "input_audio", "file", "refusal")
_TEXT_PARTS = ("text", "input_text", "output_text")
_HIDDEN_PARTS = ("reasoning", *anthropic.THINKING)
_KNOWN_PARTS = (*_CHAT_PARTS, *_TEXT_PARTS, *_HIDDEN_PARTS, "image", "tool_use", "tool_result")
PARTS_START = re.compile(r'\[\s*\{\s*"(type|text|content)"')
_SAID = {"content", "contents", "parts", "tool_calls", "function_call"}


def is_message(value: Any, loosely: bool = False) -> bool:
    """`loosely` is for a list that the logger built, where a message may lack its role or its content."""
    if not isinstance(value, dict):
        return False
    message = value["message"] if isinstance(value.get("message"), dict) else value
    signs = (bool(message.keys() & _SAID), _role(message) in _CHAT_ROLES or "finish_reason" in message)
    return any(signs) if loosely else all(signs)


def is_message_list(value: Any, loosely: bool = False) -> bool:
    return isinstance(value, list) and any(is_message(each, loosely) for each in value)


def are_parts(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(part, dict) and part.get("type") in _KNOWN_PARTS for part in value)


def content_of(message: JsonObject) -> Any:
    return message.get("parts") or message.get("contents") or message.get("content")


def chat_messages(given: list[Any] | str) -> list[JsonObject]:
    """Messages that are in chat form already come back untouched."""
    messages: list[Any] = [given] if isinstance(given, str) else given
    return [each for one in messages for each in ([one] if _is_chat(one) else _converted(one))]


def _is_chat(message: Any) -> bool:
    if not isinstance(message, dict) or message.get("role") not in _CHAT_ROLES:
        return False
    if "parts" in message or "contents" in message:
        return False
    if "tool_calls" in message and not all(map(_is_chat_call, message["tool_calls"] or ())):
        return False
    content = message.get("content")
    if isinstance(content, str):
        return message["role"] == "tool" or not are_parts(_parts_as_text(content))
    return content is None or (isinstance(content, list) and all(map(_is_chat_part, content)))


def _is_chat_call(call: Any) -> bool:
    if not isinstance(call, dict) or not {"id", "type", "function"} <= call.keys():
        return False
    return isinstance(call["function"].get("arguments"), str)


def _is_chat_part(part: Any) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    return kind in _CHAT_PARTS or (kind == "text" and "text" in part)


def _parts_as_text(content: str) -> Any:
    """A span's attribute cannot hold a list of parts, so it holds their JSON, images included."""
    return parse_if_json(content) if PARTS_START.match(content) else None


def _role(message: JsonObject) -> str:
    role = str(message.get("role") or message.get("type")).strip().lower()
    return _ROLES.get(role, role)


def _converted(given: Any) -> list[JsonObject]:
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    message = given.get("message", given)
    role = _role(message) if message.keys() & {"role", "type"} else "user"
    parts = [*parts_in(content_of(message)), *calls_in(message)]
    if role == "tool" and not any("role" in part for part in parts):
        return [chat.tool_result(chat.answered_call(message), chat.content_from(parts))]
    return chat.messages_from(role, parts)


def calls_in(message: JsonObject) -> Iterator[JsonObject]:
    old_style = [message["function_call"]] if message.get("function_call") else []
    for given in parse_if_json(message.get("tool_calls")) or old_style:
        call = given.get("tool_call", given)
        function = call.get("function", call)
        arguments = function.get("arguments", function.get("args"))
        yield chat.tool_call(call.get("id"), function["name"], arguments)


def parts_in(content: Any) -> Iterator[JsonObject]:
    if isinstance(content, str) and are_parts(parts := _parts_as_text(content)):
        content = parts
    if isinstance(content, list):
        for part in content:
            yield from _part(part)
    elif content is not None:
        yield chat.text_part(as_text(content))


def _part(given: Any) -> Iterator[JsonObject]:
    part = chat.text_part(given) if isinstance(given, str) else given.get("message_content", given)
    match part.get("type"):
        case None:
            in_gemini = list(gemini.parts_of([part]))
            yield from in_gemini if in_gemini or "thought" in part else bedrock_converse.parts_of([part])
        case kind if kind in _TEXT_PARTS:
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
