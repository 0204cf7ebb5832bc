"""The parts of the Vercel AI SDK's messages."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.safe_json import as_text


def plain(given: JsonObject) -> Any:
    if given.get("type") == "tool-result":
        output = given.get("output")
        result = output.get("value") if isinstance(output, dict) else given.get("result", output)
        return chat.tool_result(given["toolCallId"], as_text(result))
    if "toolCallId" in given and "toolName" in given:
        return chat.tool_call(given["toolCallId"], given["toolName"], given.get("input", given.get("args")))
    if given.get("type") == "file" and "mediaType" in given:
        return files.part_for(given["mediaType"], given.get("data"))
    if given.get("type") == "custom" and "kind" in given:
        return chat.text_part("")  # One of the provider's stream events, which says nothing.
    return given
