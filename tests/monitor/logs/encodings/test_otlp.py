"""OTLP Protobuf, as a message and as a file."""

import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from monitor.config.formats import FormatConfig
from monitor.config.source import SourceConfig
from monitor.logs.encodings.messages import as_json
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.files.reader import calls_in_file
from monitor.logs.formats.reader import RecordReader
from monitor.logs.sampling import RawRecord, calls_in
from monitor.logs.sources import open_source
from monitor.providers.replay_mark import MARK
from tests.support.encodings import gen_ai, otlp_events, otlp_json, otlp_spans
from tests.support.world import driftpanel

CAPTURED = Path(__file__).parents[3] / "data" / "field" / "traced" / "otel-chat-schema.pb"


def call(text="Hi", **more):
    request = {"model": "m", "messages": [{"role": "user", "content": text}]}
    reply = {"message": {"role": "assistant", "content": "Hello"}}
    return gen_ai({"request": request, "response": {"choices": [reply]}}) | more


def spans(*texts):
    return otlp_spans(map(call, texts)).SerializeToString()


def with_length(message):
    return len(message).to_bytes(4) + message


def read(message, **limits):
    settings = FormatConfig(**limits)
    record = as_json(RawRecord("7", message), settings.longest_record)
    return [each.item for each in calls_in(record, RecordReader(settings))]


def told(items):
    return [item.reason if isinstance(item, Skip) else item.prompt.text for item in items]


def in_file(path, content, **limits):
    path.write_bytes(content)
    return told(each.item for each in calls_in_file(path, FormatConfig(**limits)))


def test_traces_and_logs_become_exactly_their_otlp_json():
    odd = {"n": -5, "share": 0.5, "on": False, "none": "", "raw": b"\xff\0", "list": [1, 2], "é": "☃"}
    traces, logs = otlp_spans([call(**odd)]), otlp_events([call(**odd, nested={"a": [{"b": 1}]})])
    [span] = traces.resource_spans[0].scope_spans[0].spans
    span.parent_span_id = b"\xfe" * 8
    span.links.add(trace_id=b"\xfd" * 16, span_id=b"\xfc" * 8)
    span.events.add(name="first token", time_unix_nano=2**63)
    traces.resource_spans[0].resource.entity_refs.add(type="service", id_keys=["service.name"])
    for request in (traces, logs):
        message = request.SerializeToString()
        assert json.loads(as_json(RawRecord("7", message), 10**6).value) == otlp_json(request)
        assert told(read(message)) == ["Hi"]


def test_a_span_has_the_same_id_and_time_in_either_encoding():
    request = otlp_spans([call()])
    [binary], [text] = read(request.SerializeToString()), read(json.dumps(otlp_json(request)).encode())
    assert (binary.id, binary.time, binary.request) == (text.id, text.time, text.request)
    assert "abcdef0000000001" in binary.id


def test_each_span_of_a_batch_is_judged_alone():
    batch = [call("a"), call("b" * 6000), call(failed=True), call(agent=MARK), {"http.route": "/"}, call("c")]
    request = otlp_spans(batch)
    found = told(read(request.SerializeToString(), max_record_bytes=5000))
    assert found == told(read(json.dumps(otlp_json(request)).encode(), max_record_bytes=5000))
    assert [found[place] for place in (0, 1, 3, 5)] == ["a", "too_large", "own_replay", "c"]
    assert "Hi" not in found


def test_a_batch_is_held_to_the_size_of_its_json():
    message = spans(*"abcdefghij")
    for limit in (len(message) - 1, len(message) + 1):
        assert told(read(message, max_record_bytes=1000, max_batch_bytes=limit)) == ["too_large"]


@pytest.mark.parametrize("kind", ["spans", "events"])
def test_a_host_of_empty_items_is_refused_before_it_is_written_out(kind):
    request = otlp_spans([call()])
    listed = request.resource_spans[0].scope_spans[0].spans
    for _ in range(10_000):
        (listed if kind == "spans" else listed[0].events).add()
    assert as_json(RawRecord("7", request.SerializeToString()), 100_000).fault == "too_large"


@pytest.mark.parametrize(("levels", "reason"), [(28, "too_deep"), (200, "malformed")])
def test_values_nested_too_deeply_are_skipped(levels, reason):
    request = otlp_spans([call()])
    value = request.resource_spans[0].scope_spans[0].spans[0].attributes.add(key="deep").value
    for _ in range(levels):
        value = value.kvlist_value.values.add(key="k").value
    assert told(read(request.SerializeToString())) == [reason]


def test_damage_never_raises():
    rng, kinds = random.Random(0), set()
    for whole in (spans("a", "b"), otlp_events([call()]).SerializeToString()):
        assert told(read(whole[:-20])) == ["malformed"]
        for _ in range(300):
            damaged = bytearray(whole)
            damaged[rng.randrange(len(whole))] = rng.randrange(256)
            kinds.update(map(type, read(bytes(damaged))))
    assert kinds == {Exchange, Skip}


def test_json_that_starts_with_a_line_end_is_not_taken_for_protobuf(tmp_path):
    text = b"\n" + json.dumps(otlp_json(otlp_spans([call()])), indent=1).encode()
    assert told(read(text)) == in_file(tmp_path / "log", text) == ["Hi"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("framing", [bytes, with_length])
def test_a_file_is_read_a_message_at_a_time(tmp_path, framing, pack):
    damaged = spans("x").replace(b"chat", b"\xff" * 4)
    event = otlp_events([call("c")]).SerializeToString()
    messages = [spans("a", "b"), damaged, spans("y" * 2_500_000), event, spans("z")]
    content = pack(b"".join(map(framing, messages))[:-9])
    found = in_file(tmp_path / "log", content, max_record_bytes=9000, max_batch_bytes=9000)
    assert found == ["a", "b", "malformed", "too_large", "c", "damaged_file"]


def test_a_file_that_the_collector_is_writing_gives_each_call_once(tmp_path):
    path, position = tmp_path / "traces.pb", {}
    content = b"".join(with_length(spans(text)) for text in "abc")
    for length, expected in [(len(content) // 2, ["a"]), (len(content), ["b", "c"])]:
        path.write_bytes(content[:length])
        sample = open_source(SourceConfig(file=path)).sample(position)
        position = sample.position
        assert told(each.item for each in sample.calls) == expected


def test_a_captured_export_is_scored_from_standard_input():
    with CAPTURED.open("rb") as file:
        result = driftpanel("score", "-", stdin=file)
    assert (result.returncode, "1 record" in result.stdout) == (0, True)


def test_reading_json_loads_no_decoder_and_no_aws_library():
    script = "import sys, monitor.logs.sources; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "monitor.logs.kafka.registry" in loaded
    assert not {"google.protobuf", "fastavro", "botocore"} & set(loaded)
