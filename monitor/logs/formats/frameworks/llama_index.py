"""LlamaIndex's messages, which are lists of blocks."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.dicts import picked


def plain(given: JsonObject) -> Any:
    if isinstance(given.get("message"), dict) and "blocks" in given["message"]:
        raw = given.get("raw") or {}
        return raw if raw.get("object") in ("chat.completion", "response") else plain(given["message"])
    if "blocks" in given and "role" in given:
        more = picked(given.get("additional_kwargs") or {}, ("tool_calls", "tool_call_id"))
        return {"role": given["role"], "content": given["blocks"], **more}
    match given.get("block_type"):
        case None:
            return given
        case "text":
            return chat.text_part(given["text"])
        case "tool_call":
            return chat.tool_call(given.get("tool_call_id"), given["tool_name"], given.get("tool_kwargs"))
        case "thinking":
            return {"type": "reasoning"}
    return files.ELSEWHERE
