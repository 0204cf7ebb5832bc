"""The replies of Google's Agent Development Kit, each of which is one of Gemini's candidates."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers.dicts import picked


def plain(given: JsonObject) -> Any:
    if "role" in given or not (isinstance(given.get("content"), dict) and "parts" in given["content"]):
        return given
    facts = picked(given, ("usage_metadata", "usageMetadata", "model_version", "modelVersion"))
    return {"candidates": [given], **facts}
