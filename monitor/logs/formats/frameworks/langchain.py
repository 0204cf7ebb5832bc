"""LangChain's messages, as it serialises them and as Langfuse's handler does."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.dicts import picked, present
from monitor.providers.safe_json import parse_if_json

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}


def plain(given: JsonObject) -> Any:
    if isinstance(given.get("generations"), list):
        return _first_generation(given)
    if given.get("lc") and "kwargs" in given:
        return _message({"type": given["id"][-1], **given["kwargs"]})
    if isinstance(given.get("data"), dict) and _role(given):
        return _message({"type": given["type"], **given["data"]})
    if "content" in given and ("additional_kwargs" in given or _role(given)):
        return _message(given)
    if given.keys() == {"content", "usage_metadata"} and isinstance(given["content"], str):
        return {"role": "assistant", "content": given["content"]}  # LangSmith's sum of a stream.
    if given.get("type") in ("image", "file", "audio") and "source" not in given and "mime_type" in given:
        return files.part_for(given["mime_type"], given.get("base64") or given.get("data"))
    return given


def _role(message: JsonObject) -> str | None:
    """From a type such as `ai` or `AIMessageChunk`."""
    return _ROLES.get(str(message.get("type")).lower().removesuffix("chunk").removesuffix("message"))


def _first_generation(result: JsonObject) -> Any:
    first = result["generations"][0]
    first = first[0] if isinstance(first, list) else first
    message = (
        plain(first["message"]) if first.get("message") else {"role": "assistant", "content": first["text"]}
    )
    return picked(first.get("generation_info") or {}, ("finish_reason",)) | message


def _message(given: JsonObject) -> JsonObject:
    more, facts = given.get("additional_kwargs") or {}, given.get("response_metadata") or {}
    role, name = given.get("role") or _role(given), given.get("name")
    if role not in (*chat.ROLES, *_ROLES):  # Older handlers put the tool's name in place of its role.
        role, name = "tool", role
    calls = [*given.get("tool_calls", ()), *given.get("invalid_tool_calls", ())]
    finish = facts.get("finish_reason") or facts.get("stop_reason")
    return present(
        role=_ROLES.get(role, role),
        content=given.get("content") or more.get("refusal") or "",
        name=name,
        tool_call_id=given.get("tool_call_id"),
        tool_calls=calls or more.get("tool_calls"),
        function_call=more.get("function_call"),
        finish_reason="refusal" if more.get("refusal") else finish,
    )


def is_tool_definition(message: Any) -> bool:
    """Langfuse's handler appends each tool to the messages, as if it were a result."""
    if not isinstance(message, dict) or message.get("role") != "tool" or "tool_call_id" in message:
        return False
    held = parse_if_json(message.get("content"))
    definition = held.get("function", held) if isinstance(held, dict) else {}
    return "name" in definition and bool(
        "function" in held or definition.keys() & {"parameters", "input_schema"}
    )
