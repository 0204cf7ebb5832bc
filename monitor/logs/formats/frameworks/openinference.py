"""OpenInference's messages, in which each thing stands under a key that names its kind."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.dicts import present, renamed, without


def plain(given: JsonObject) -> Any:
    if isinstance(message := given.get("message"), dict):
        call = renamed(message, {"function_call_name": "name", "function_call_arguments_json": "arguments"})
        more = present(content=message.get("contents"), function_call=call or None)
        finish = present(finish_reason=given.get("finish_reason") or given.get("done_reason"))
        return without(message, ("contents",)) | more | finish
    if made := given.get("tool_call"):
        return chat.tool_call(made.get("id"), made["function"]["name"], made["function"].get("arguments"))
    part = given.get("message_content", given)
    if part.get("type") == "image" and isinstance(part.get("image"), dict):
        return files.part_at(part["image"].get("image", part["image"]).get("url"))
    return part
