"""Tells a message's encoding by its first bytes, and turns a binary one into JSON."""

import re
from collections.abc import Callable
from dataclasses import replace

from monitor.logs.sampling import RawRecord
from monitor.providers.answer import Unusable

ReadFramed = Callable[[int, bytes, int], bytes]  # From a schema's id, a body and the limit to JSON.

# Field 1 with its length, and soon a field 2. Text may start with a line end too, but holds no 0x12.
OTLP_START = re.compile(rb"\n[\x80-\xff]{0,4}[\x01-\x7f](?:\n[^\x12]{0,1000})?\x12")
_CONFLUENT_FRAME = re.compile(rb"\0(.{4})", re.DOTALL)
_JSON_START = re.compile(rb'\{\s*"|\[\s*\{')
# AWS Glue's frame, unless JSON follows it; Avro's single-object encoding; an Avro container file.
_OTHER_FRAME = re.compile(rb"\x03[\0\x05](?!.{16}\{)|\xc3\x01|Obj\x01", re.DOTALL)


def as_json(record: RawRecord, limit: int, read_framed: ReadFramed | None = None) -> RawRecord:
    """The record with JSON for its value, or with its fault. Text is left as it is."""
    if record.value.startswith(b"{") or len(record.value) > limit:
        return record
    try:
        return replace(record, value=_decoded(record.value, limit, read_framed))
    except Unusable as unusable:
        return replace(record, fault=unusable.reason)


def _decoded(message: bytes, limit: int, read_framed: ReadFramed | None) -> bytes:
    if OTLP_START.match(message):
        from monitor.logs.encodings import otlp

        return otlp.to_json(message, limit)
    if frame := _CONFLUENT_FRAME.match(message):
        body = message[frame.end() :]
        if _JSON_START.match(body):
            return body
        if not read_framed:
            raise Unusable("needs_schema_registry")
        return read_framed(int.from_bytes(frame[1]), body, limit)
    if _OTHER_FRAME.match(message):
        raise Unusable("unsupported_encoding")
    return message
