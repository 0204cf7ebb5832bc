"""Images, sounds and documents in chat form, where an inline one is a data URL."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from detectors.conversation import JsonObject
from monitor.providers.answer import Unusable

ELSEWHERE: JsonObject = {"type": "media"}  # Stands for a file whose bytes the request does not hold.
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+);base64,([\w+/-]+=*)", re.ASCII)


class InlineFile(NamedTuple):
    media_type: str
    data: str  # In base64.

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


def part_for(media_type: Any, data: Any) -> JsonObject:
    return part_at(InlineFile(media_type, data).url) if isinstance(data, str) else ELSEWHERE


def part_at(url: Any) -> JsonObject:
    if not (isinstance(url, str) and url.startswith("data:")):
        return ELSEWHERE
    if url.startswith("data:image/"):
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"filename": "file", "file_data": url}}


def is_file(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") not in ("text", "refusal", None)


def parts_in(request: JsonObject) -> Iterator[JsonObject]:
    for message in request["messages"]:
        if isinstance(content := message.get("content"), list):
            yield from filter(is_file, content)


def inline(part: JsonObject) -> InlineFile:
    """Raises `Unusable` for a link, an id, or what a logger left in place of the bytes."""
    held = part.get(part["type"]) or {}
    url = held if isinstance(held, str) else held.get("url") or held.get("file_data")
    if part["type"] == "input_audio":
        url = InlineFile(f"audio/{held['format']}", held["data"]).url
    if not (found := _DATA_URL.fullmatch(url or "")):
        raise Unusable("linked_file")
    return InlineFile(found[1], found[2])


def left_out(request: JsonObject) -> JsonObject:
    """The request with a mark in place of each file."""

    def marked(message: JsonObject) -> JsonObject:
        if not isinstance(content := message.get("content"), list):
            return message
        return message | {"content": [ELSEWHERE if is_file(part) else part for part in content]}

    return request | {"messages": list(map(marked, request["messages"]))}
