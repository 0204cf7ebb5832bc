"""The binary frames in which Bedrock streams a reply."""

from base64 import b64decode

from detectors.conversation import JsonObject
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import parse

MEDIA_TYPE = "application/vnd.amazon.eventstream"
_AT_ONCE = 4096  # The library copies all that it holds for each frame that it takes out.


def events_in(stream: bytes) -> list[JsonObject]:
    """Converse's events as its SDK gives them, or a maker's own, which travel in base64."""
    from botocore.eventstream import EventStreamBuffer, ParserError

    frames, events = EventStreamBuffer(), []
    try:
        for start in range(0, len(stream), _AT_ONCE):
            frames.add_data(stream[start : start + _AT_ONCE])
            for frame in frames:
                if frame.headers.get(":message-type") != "event":
                    raise Unusable("error")
                kind, event = frame.headers[":event-type"], parse(frame.payload)
                events.append(parse(b64decode(event["bytes"])) if kind == "chunk" else {kind: event})
    except (ParserError, LookupError, ValueError, TypeError):
        raise Unusable("malformed") from None
    return events
