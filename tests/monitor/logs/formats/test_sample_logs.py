import json
from pathlib import Path

import pytest

from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Skip
from monitor.logs.files.reader import read_log
from monitor.logs.formats.native import native_record
from monitor.logs.formats.reader import RecordReader

SAMPLES = Path(__file__).parents[3] / "data" / "logs"
EXPECTED = [json.loads(line) for line in (SAMPLES / "expected.jsonl").read_text().splitlines()]
FILES = sorted({each["file"] for each in EXPECTED})
READER = RecordReader(FormatConfig())


def expected_in(name):
    return [
        {k: v for k, v in e.items() if k not in ("file", "record")} for e in EXPECTED if e["file"] == name
    ]


def described(item):
    if isinstance(item, Skip):
        return {"skip": item.reason}
    return {
        "skip": None,
        "time": item.time.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "route": item.route,
        "model": item.model,
        "response_model": item.answer.served_model,
        "last_user_text": item.prompt.last_user_text,
        "reply_text": item.answer.reply.text,
        "tool_calls": [call.name for call in item.answer.reply.tool_calls],
    }


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".jsonl")])
def test_every_record_is_read_or_skipped_for_the_right_reason(name):
    lines = (SAMPLES / name).read_bytes().splitlines()
    assert [described(item) for line in lines for item in READER.read(line, "x")] == expected_in(name)


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_readable_records(name):
    found = list(map(described, read_log(SAMPLES / name, FormatConfig())))
    assert found == [each for each in expected_in(name) if not each["skip"]]


@pytest.mark.parametrize("name", FILES)
def test_an_exchange_written_as_a_native_record_reads_back_the_same(name):
    for exchange in read_log(SAMPLES / name, FormatConfig()):
        [again] = READER.read(json.dumps(native_record(exchange)).encode(), "x")
        assert (again.id, again.prompt, again.answer) == (exchange.id, exchange.prompt, exchange.answer)
        assert described(again) == described(exchange)
