"""The parts of OpenTelemetry's GenAI messages, which OpenLLMetry and pydantic-ai write too."""

import re
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.dicts import without
from monitor.providers.safe_json import as_text, parse_if_json

# OpenLLMetry writes a block that it does not know as text that holds the block's JSON.
_BLOCK = re.compile(
    r'\{"reasoningContent":|'
    r'(?=\{.*"(id|signature)": ")\{.*"type": "(tool_use|function_call|thinking|reasoning)"'
)


def plain(given: JsonObject) -> Any:
    match given.get("type"):
        case None if "parts" in given:
            return without(given, ("parts",)) | {"content": given["parts"]}
        case "text" if "text" not in given:
            return _text(given)
        case "tool_call":
            return chat.tool_call(given.get("id"), given["name"], given.get("arguments", given.get("args")))
        case "tool_call_response":
            return chat.tool_result(given.get("id"), _result(given.get("response", given.get("result"))))
        case "blob" | "binary":
            return files.part_for(given.get("mime_type") or given.get("media_type"), given.get("content"))
    return given


def _text(part: JsonObject) -> Any:
    if part.get("kind") == "model-settings-delta":
        return chat.text_part("")  # A note of pydantic-ai's, which the model never saw.
    text = as_text(part["content"])
    return parse_if_json(text) if _BLOCK.match(text[:20_000]) else chat.text_part(text)


def _result(given: Any) -> str:
    is_blocks = isinstance(given, list) and given and all(isinstance(b, dict) and "text" in b for b in given)
    return chat.text_of(given) if is_blocks else as_text(given)
