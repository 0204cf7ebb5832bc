"""An Avro value as JSON."""

import io
import json
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import orjson
from fastavro import parse_schema, schemaless_reader
from fastavro.read import LOGICAL_READERS
from fastavro.schema import SchemaParseException

from detectors.conversation import JsonObject
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.safe_json import MAX_DEPTH

_JSON_BYTES_PER_READ = 10  # Roughly. A value takes one to three reads.


def _decimal(digits: bytes, schema: Any, _: object) -> float:
    """The library's own takes quadratic time: hours, for a number of some megabytes."""
    return float(int.from_bytes(digits, signed=True) / 10 ** schema.get("scale", 0))


LOGICAL_READERS["bytes-decimal"] = LOGICAL_READERS["fixed-decimal"] = _decimal


class AvroSchema:
    def __init__(self, text: str, references: Sequence[str] = ()) -> None:
        """Each of the references comes after those that it refers to."""
        named: JsonObject = {}
        try:
            for reference in references:
                parse_schema(json.loads(reference), named)
            # Only a record keeps the types that it refers to, and wrapping a value in one adds no bytes.
            field = {"name": "value", "type": json.loads(text)}
            self._parsed = parse_schema({"type": "record", "name": "_Message", "fields": [field]}, named)
        except (SchemaParseException, *MISSHAPEN):
            raise Unusable("unsupported_encoding") from None

    def to_json(self, body: bytes, limit: int) -> bytes:
        """Gives up at about as many values as `limit` bytes of JSON could hold."""
        stream = _CountedStream(body, limit // _JSON_BYTES_PER_READ)
        try:
            message: Any = schemaless_reader(stream, self._parsed, None, handle_unicode_errors="replace")
            text = orjson.dumps(_plain(message["value"], MAX_DEPTH), default=str)
        except RecursionError:
            raise Unusable("too_deep") from None
        except EOFError:
            raise Unusable("truncated") from None
        except MISSHAPEN:
            raise Unusable("malformed") from None
        if stream.tell() < len(body):  # It was written with another schema.
            raise Unusable("malformed")
        return text


class _CountedStream(io.BytesIO):
    """One byte of Avro can be a whole object in memory."""

    def __init__(self, body: bytes, reads: int) -> None:
        super().__init__(body)
        self._reads_left = reads

    def read(self, size: int | None = -1, /) -> bytes:
        self._reads_left -= 1
        if self._reads_left < 0:
            raise Unusable("too_large")
        return io.BytesIO.read(self, size)


def _plain(value: Any, depth: int) -> Any:
    """Null is how Avro leaves a field out, and a provider may refuse a request that spells it."""
    if depth < 0:
        raise Unusable("too_deep")
    if isinstance(value, dict):
        return {key: _plain(each, depth - 1) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_plain(each, depth - 1) for each in value]
    return _text(value) if isinstance(value, bytes) else value


def _text(data: bytes) -> str:
    """Bytes often hold a body as it was sent."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return b64encode(data).decode()
