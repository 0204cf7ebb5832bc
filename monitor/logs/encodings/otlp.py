"""OTLP Protobuf, of traces or of logs, as OTLP/JSON.

Not through Protobuf's own JSON mapping, which writes ids in base64, knows no limit and is slower.
"""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import orjson
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from detectors.conversation import JsonObject
from monitor.providers.answer import Unusable

_LEAST_ITEM_BYTES = 16  # In JSON, as in `{"intValue":"1"}`.
_ITEM_TAG = b"\x12"  # Starts each span, log record and attribute value.
_IDS = ("trace_id", "span_id", "parent_span_id")


def to_json(message: bytes, limit: int) -> bytes:
    """Gives up as soon as there are more items than `limit` bytes of JSON could hold."""
    items_left = limit // _LEAST_ITEM_BYTES
    if message.count(_ITEM_TAG) > items_left:  # Before parsing, which takes 170 bytes for a span of two.
        raise Unusable("too_large")

    def fields_of(part: Message) -> JsonObject:
        nonlocal items_left
        fields = {}
        for field, value in part.ListFields():
            name, write = _json_form(field)
            if write:
                fields[name] = write(value)
            elif isinstance(value, Message):
                fields[name] = fields_of(value)
            elif (items_left := items_left - len(value)) < 0:
                raise Unusable("too_large")
            else:
                fields[name] = [fields_of(item) for item in value]
        return fields

    return orjson.dumps(fields_of(_batch(message)))


def _batch(message: bytes) -> Message:
    """Nothing says which it is, but a span's trace id and a log record's time differ in their wire type."""
    with suppress(DecodeError):
        traces = TracesData.FromString(message)
        spans = (span for it in traces.resource_spans for scope in it.scope_spans for span in scope.spans)
        if any(span.trace_id for span in spans):
            return traces
    with suppress(DecodeError):
        logs = LogsData.FromString(message)
        records = (each for it in logs.resource_logs for scope in it.scope_logs for each in scope.log_records)
        if any(record.time_unix_nano or record.observed_time_unix_nano for record in records):
            return logs
    raise Unusable("malformed")


@cache
def _json_form(field: FieldDescriptor) -> tuple[str, Callable[[Any], Any] | None]:
    """The field's name, and how its value is written unless it holds messages."""
    name = field.json_name
    match field.type:
        case field.TYPE_MESSAGE:
            return name, None
        case field.TYPE_BYTES:
            return name, bytes.hex if field.name in _IDS else lambda value: b64encode(value).decode()
        case field.TYPE_INT64 | field.TYPE_FIXED64:
            return name, str
    return name, lambda value: value if isinstance(value, str | int | float) else list(value)
