"""What the providers' replies have in common."""

import json
import re
import uuid
from collections.abc import Iterable

SIGNATURE = "bWFkZS11cC1zaWduYXR1cmU="  # Stands for the sealed state that comes with a thought.
TOKENS_IN, TOKENS_OUT = 30, 10


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:12]


def pieces(text: str) -> list[str]:
    """Cuts a text up, so that a tracer has to join a stream's parts."""
    return re.findall(r".{1,12}", text)


def event_stream(events: Iterable[dict], end: str = "") -> tuple[str, bytes]:
    """Server-sent events, each named by its type if it has one."""
    lines = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    ]
    return "text/event-stream", ("".join(lines) + end).encode()
