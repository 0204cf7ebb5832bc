"""Messages as loggers write them, turned into chat form. What is special to a framework is in frameworks/."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from detectors.conversation import JsonObject
from monitor.logs.formats.frameworks import plain
from monitor.logs.formats.stringified import is_dump
from monitor.providers import chat, files
from monitor.providers.answer import Unusable
from monitor.providers.apis import anthropic, bedrock_converse, gemini
from monitor.providers.dicts import without
from monitor.providers.safe_json import as_text, parse_if_json

PARTS_START = re.compile(r'\[\s*\{\s*"(type|text|content)"')
REASONING = {"type": "reasoning"}  # Stands for a part that the model thought and did not say.
SERVER_TOOL = {"type": "server_tool"}  # Stands for any other part, such as the results of a web search.
_ROLES = {"human": "user"} | dict.fromkeys(("ai", "model", "bot", "chatbot"), "assistant")
_CHAT_PARTS = ("image_url", "input_audio", "file", "refusal")
_TEXT_PARTS = ("text", "input_text", "output_text")
_HIDDEN_PARTS = ("reasoning", *anthropic.THINKING)
_FILE_PARTS = re.compile(r"image|audio|video|file|document|media|uri")
_KNOWN_PARTS = (*_CHAT_PARTS, *_TEXT_PARTS, *_HIDDEN_PARTS, *anthropic.BLOCKS, "function")
_SAID = {"content", "tool_calls", "function_call"}
_OF_FRAMEWORKS = {"parts", "contents", "blocks", "additional_kwargs", "function_call_name"}


def is_message(value: Any, loosely: bool = False) -> bool:
    """`loosely` is for a list that the logger built, where a message may lack its role or its content."""
    if not isinstance(message := plain(value), dict):
        return False
    signs = (bool(message.keys() & _SAID), _role(message) in chat.ROLES or "finish_reason" in message)
    return any(signs) if loosely else all(signs)


def is_message_list(value: Any, loosely: bool = False) -> bool:
    return isinstance(value, list) and any(is_message(each, loosely) for each in value)


def are_parts(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(part, dict) and part.get("type") in _KNOWN_PARTS for part in map(plain, value))


def chat_messages(given: list[Any] | str) -> list[JsonObject]:
    """Messages that are in chat form already come back untouched."""
    messages: list[Any] = [given] if isinstance(given, str) else given
    return [each for one in messages for each in ([one] if _is_chat(one) else _converted(one))]


def _is_chat(message: Any) -> bool:
    if not isinstance(message, dict) or str(message.get("role")) not in chat.ROLES:
        return False
    if not _OF_FRAMEWORKS.isdisjoint(message):
        return False
    if "tool_calls" in message and not all(map(_is_chat_call, message["tool_calls"] or ())):
        return False
    content = message.get("content")
    if isinstance(content, str):
        return message["role"] == "tool" or not are_parts(_parts_as_text(content))
    return content is None or (isinstance(content, list) and all(map(_is_chat_part, content)))


def _is_chat_call(call: Any) -> bool:
    if not isinstance(call, dict) or not {"id", "type"} <= call.keys():
        return False
    return "custom" in call or isinstance(call.get("function", {}).get("arguments"), str)


def _is_chat_part(part: Any) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    return kind in ("text", *_CHAT_PARTS) and kind in part


def _parts_as_text(content: str) -> Any:
    """A span's attribute cannot hold a list of parts, so it holds their JSON, images included."""
    return parse_if_json(content) if PARTS_START.match(content) else None


def _role(message: JsonObject) -> str:
    role = str(message.get("role") or message.get("type")).strip().lower()
    return _ROLES.get(role, role)


def _converted(given: Any) -> list[JsonObject]:
    if is_dump(given):
        raise Unusable("unknown_shape")
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    message = plain(given)
    role = _role(message) if message.keys() & {"role", "type"} else "user"
    parts = [part for part in said_in(message) if part is not REASONING]
    if role == "tool" and not any("role" in part for part in parts):
        return [chat.tool_result(chat.answered_call(message), chat.content_from(parts))]
    return chat.messages_from(role, parts) if parts or role not in chat.SYSTEM_ROLES else []


def has_lost_turns(messages: list[JsonObject]) -> bool:
    """Whether a turn is empty, or a result answers no call."""
    for earlier, message in pairwise([{"role": "system"}, *messages]):
        if message["role"] != "tool" and not chat.parts_of(message):
            return True
        if message["role"] == "tool" and earlier["role"] != "tool" and not chat.calls_of(earlier):
            return True
    return False


def with_results_matched(messages: list[JsonObject]) -> Iterator[JsonObject]:
    """A result that names no call answers the first that is still open, as in Gemini's API."""
    waiting: list[str] = []
    for message in messages:
        if message["role"] != "tool":
            waiting = [call["id"] for call in chat.calls_of(message)]
        elif waiting:
            answered = message["tool_call_id"] if message.get("tool_call_id") in waiting else waiting[0]
            waiting.remove(answered)
            message = without(message, ("name",)) | {"tool_call_id": answered}
        yield message


def said_in(message: JsonObject) -> list[JsonObject]:
    """A plain message's parts. Frameworks list a call both among these and apart, and it counts once."""
    parts = list(parts_in(message.get("content")))
    calls = list(_calls_in(message)) or [part for part in parts if "function" in part]
    with_id = [call for call in calls if call["id"] != f"call_{call['function']['name']}"]
    distinct = {(call["id"], *call["function"].values()): call for call in with_id or calls}
    return [*(part for part in parts if "function" not in part), *distinct.values()]


def _calls_in(message: JsonObject) -> Iterator[JsonObject]:
    old_style = [message["function_call"]] if message.get("function_call") else []
    for call in map(plain, parse_if_json(message.get("tool_calls")) or old_style):
        function = call.get("function") or call
        arguments = function.get("arguments", function.get("args"))
        yield chat.tool_call(call.get("id"), function["name"], arguments)


def parts_in(content: Any) -> Iterator[JsonObject]:
    if isinstance(content, str) and are_parts(parts := _parts_as_text(content)):
        content = parts
    if isinstance(content, list):
        converted = (each for part in content for each in _part(part))
        yield from (part for part in converted if part.get("text") != "")
    elif content is not None:
        yield chat.text_part(as_text(content))


def _part(given: Any) -> Iterator[JsonObject]:
    part = plain(given)
    match "text" if isinstance(part, str) else part.get("type"):
        case "function" | "media" | "refusal":
            yield chat.text_part(part["refusal"]) if "refusal" in part else part
        case None:
            yield from _untyped_part(part)
        case kind if kind in _TEXT_PARTS:
            yield chat.text_part(part if isinstance(part, str) else as_text(part["text"]))
        case kind if kind in _HIDDEN_PARTS:
            yield REASONING
        case "function_call":
            yield chat.tool_call(part.get("call_id"), part["name"], part.get("arguments"))
        case "tool_use" if "name" not in part:
            pass  # OpenInference has the call itself among the message's calls.
        case kind if kind in anthropic.BLOCKS:
            yield from anthropic.parts_of([part])
        case kind if kind in _CHAT_PARTS and kind in part:
            yield part
        case kind if _FILE_PARTS.search(kind):
            yield files.part_at(part.get("image_url") or part.get("file_data"))
        case _:
            yield SERVER_TOOL


def _untyped_part(part: JsonObject) -> Iterator[JsonObject]:
    if part.get("role") == "tool":
        yield part
    elif part.get("thought") or "reasoningContent" in part:
        yield REASONING
    elif found := list(gemini.parts_of([part])) or list(bedrock_converse.parts_of([part])):
        yield from found
    elif "cachePoint" not in part:
        raise Unusable("unknown_shape")
