import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pytest

from monitor.logs.encodings.avro import AvroSchema
from monitor.logs.encodings.messages import as_json
from monitor.logs.sampling import RawRecord
from monitor.providers.answer import Unusable
from tests.support.encodings import CALL_SCHEMA, avro, avro_array, avro_record, frame
from tests.support.intake import numbered

DECIMAL = {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}
MICROS = {"type": "long", "logicalType": "timestamp-micros"}
CHAIN = avro_record("Link", next=["null", "Link"])


def decoded(schema, body):
    """The value, or the reason that there is none."""
    try:
        return json.loads(AvroSchema(json.dumps(schema)).to_json(body, 100_000))
    except Unusable as unusable:
        return Unusable, unusable.reason


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        (["null", "int", avro_record("A", a="int")], {"a": 1}, {"a": 1}),
        (avro_record("A", a=["null", "int"], b="boolean"), {"a": None, "b": False}, {"b": False}),
        ({"type": "map", "values": avro_array("long")}, {"k": [2**62]}, {"k": [2**62]}),
        ({"type": "enum", "name": "Role", "symbols": ["system", "user"]}, "user", "user"),
        (MICROS, datetime(2027, 1, 2, 3, 4, 5, 6, UTC), "2027-01-02T03:04:05.000006+00:00"),
        ({"type": "int", "logicalType": "date"}, date(2027, 1, 2), "2027-01-02"),
        ({"type": "string", "logicalType": "uuid"}, UUID(int=1), str(UUID(int=1))),
        (DECIMAL, Decimal("-0.70"), -0.7),
        ("bytes", '{"é": 1}'.encode(), '{"é": 1}'),
        ({"type": "fixed", "name": "Id", "size": 3}, b"\xff\0\1", "/wAB"),
        ("double", float("nan"), None),
    ],
)
def test_each_type_has_a_json_form(schema, value, expected):
    assert decoded(schema, avro(schema, value)) == expected


@pytest.mark.parametrize(
    ("schema", "body", "reason"),
    [
        ("string", avro("string", "Hello")[:-1], "truncated"),
        ("string", avro("long", 2**50), "truncated"),
        ("string", avro("string", "Hello") + b"more", "malformed"),
        (["null", "int"], avro("int", 9), "malformed"),
        (MICROS, avro("long", 2**62), "malformed"),
        (DECIMAL, avro("bytes", b"\x11" * 5_000_000), "malformed"),
        (avro_array("null"), avro("long", 2**40), "malformed"),
        (avro_array(avro_record("A", a="boolean")), avro("long", 20_000) + bytes(20_001), "too_large"),
        (CHAIN, b"\2" * 150 + b"\0", "too_deep"),
        (CHAIN, b"\2" * 1_000_000, "too_deep"),
        (avro_record("A", a="Missing"), b"", "unsupported_encoding"),
        ({"type": "record"}, b"", "unsupported_encoding"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_what_is_damaged_huge_or_too_deep_has_a_reason(schema, body, reason):
    assert decoded(schema, body) == (Unusable, reason)


def test_damage_raises_nothing_else():
    rng, whole, kinds = random.Random(0), avro(CALL_SCHEMA, *numbered(0, 1)), set()
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        kinds.add(type(decoded(CALL_SCHEMA, bytes(damaged))))
    assert kinds == {dict, tuple}


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        (frame(1, avro("string", '{"request": {}}')), "needs_schema_registry"),
        (b"\3\0" + bytes(16) + avro("string", "AWS Glue"), "unsupported_encoding"),
        (b"\3\0" + bytes(16) + b'{"request": {}}', None),
        (b"\xc3\1" + bytes(8) + avro("string", "single object"), "unsupported_encoding"),
        (b"", None),
    ],
)
def test_a_frame_is_known_without_a_registry(message, fault):
    assert as_json(RawRecord("7", message), 1000).fault == fault
