"""The replies of Google's Agent Development Kit, each of which is one of Gemini's candidates."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat


def plain(given: JsonObject) -> Any:
    if "role" in given or not (isinstance(given.get("content"), dict) and "parts" in given["content"]):
        return given
    facts = chat.picked(given, ("usage_metadata", "usageMetadata", "model_version", "modelVersion"))
    return {"candidates": [given], **facts}
