"""Server-sent events, as the providers' streams use them."""

import re

from detectors.conversation import JsonObject
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import parse

_START = re.compile(r"\s*(?>:.*\s+)*+(?:event: ?[\w.]+\s+)?data: ?[{\[]")
_DATA = re.compile(r"^data: ?(\{.*)", re.MULTILINE)


def is_event_stream(text: str) -> bool:
    return _START.match(text) is not None


def events_in(text: str) -> list[JsonObject]:
    """Each event's JSON. Comments and the closing `[DONE]` carry none."""
    try:
        return [parse(data) for data in _DATA.findall(text.lstrip())]
    except Unusable:
        raise Unusable("truncated") from None
