"""Large calls, batches of calls and files with no end in sight. A sample holds 100 MB."""

import gzip
import json
from collections import Counter

import pytest

from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Skip
from monitor.logs.files.reader import read_log
from tests.support.intake import Intake, numbered, otlp_batch, run_one_cycle, send_megabytes, with_peak
from tests.support.record_builders import read_all

MEGABYTE = "!" * 990_000
NEAR_THE_BOUND = 160


def heavy_line(number):
    return f'{{"id": "r{number}", "prompt": "{MEGABYTE}"}}\n'.encode()


def assert_even(numbers, count):
    quarters = Counter(4 * number // count for number in numbers)
    assert [quarters[it] / len(numbers) for it in range(4)] == pytest.approx([0.25] * 4, abs=0.1)


@pytest.fixture
def path(tmp_path):
    """Removed at once, as pytest would keep it for several runs."""
    path = tmp_path / "log"
    path.touch()
    yield path
    path.unlink()


def test_the_daemon_samples_large_kafka_records_evenly_in_under_a_gigabyte(world, kafka):
    topic = kafka.new_topic(partitions=4)
    send_megabytes(world, kafka, topic, 320, compression_type="lz4")
    world.settings["source"] = {"kafka": kafka.settings(topic)}
    world.configure()
    peak, partitions, quarters = run_one_cycle(world)
    assert peak < 1000
    assert [*partitions.values(), *quarters.values()] == pytest.approx([25] * 8, abs=6)


def test_a_later_intake_of_large_kafka_records_is_even_and_bounded(kafka):
    topic = kafka.new_topic(partitions=4)
    intake = Intake(kafka=kafka.settings(topic))
    intake.take()
    for partition in range(4):
        values = map(heavy_line, range(partition, 400, 4))
        kafka.produce(topic, values, partition=partition, compression_type="lz4")
    numbers, peak = with_peak(intake.take)
    assert peak < NEAR_THE_BOUND
    assert_even(numbers, 400)
    assert_even([number % 4 for number in numbers], 4)
    assert intake.sample.new == 400


@pytest.mark.parametrize("codec", ["gzip", "lz4", "zstd"])
def test_a_kafka_batch_that_expands_a_lot_is_never_held_whole(kafka, codec):
    topic = kafka.new_topic()
    one_batch = {"batch_size": 10**8, "max_request_size": 10**8, "linger_ms": 60_000}
    kafka.produce(topic, map(heavy_line, range(60)), partition=0, compression_type=codec, **one_batch)
    numbers, peak = with_peak(Intake(kafka=kafka.settings(topic), sample_size=3).take)
    assert numbers == [57, 58, 59]
    assert peak < 30


@pytest.mark.parametrize("first", [True, False], ids=["first", "later"])
def test_an_intake_of_large_lines_is_even_and_bounded(path, first):
    intake = Intake(file=path)
    if not first:
        intake.take()
    with path.open("wb") as file:
        file.writelines(map(heavy_line, range(300)))
    numbers, peak = with_peak(intake.take)
    assert peak < NEAR_THE_BOUND
    assert_even(numbers, 300)
    assert intake.sample.new == pytest.approx(300, rel=0.2)


def test_logged_streams_are_weighed_by_the_room_that_they_take_once_parsed(path):
    chunks = [
        {"choices": [{"delta": {"content": "a"}, "finish_reason": it}]} for it in [None] * 499 + ["stop"]
    ]
    path.write_text("".join(json.dumps(it | {"response": chunks}) + "\n" for it in numbered(0, 700)))
    intake = Intake(file=path)
    numbers, peak = with_peak(intake.take)
    assert peak < NEAR_THE_BOUND
    assert_even(numbers, 700)
    assert intake.sample.new == 700


WHOLE = {
    "gzip": (b"", lambda number: gzip.compress(heavy_line(number), compresslevel=1, mtime=0)),
    "array": (b"[", lambda number: heavy_line(number) + b","),
    "CSV": (b"id,prompt\n", lambda number: f"r{number},{MEGABYTE}\n".encode()),
}


@pytest.mark.parametrize(("head", "record"), WHOLE.values(), ids=WHOLE)
def test_a_file_that_is_read_whole_is_bounded_too(path, head, record):
    intake = Intake(file=path)
    path.write_bytes(head + record(0))
    intake.take()
    with path.open("ab") as file:
        file.writelines(map(record, range(1, 201)))
    numbers, peak = with_peak(intake.take)
    assert peak < NEAR_THE_BOUND
    assert_even(numbers, 201)
    assert intake.sample.new == 200


@pytest.mark.parametrize(
    ("before", "filling", "after"),
    [
        ('[{"prompt": "a"}, {"x": {}, "prompt": "', '\\"}{\\\\ ', '"}, {"prompt": "b"}]'),
        ('[{"prompt": "a"}, {"x": [', '{"y": "' + "z" * 200 + '"},', '0]}, {"prompt": "b"}]'),
        ('prompt,id\na,1\n"', "x" * 999 + ",,,x\n", "b,2\n"),
    ],
    ids=["a string", "an object", "an open quote"],
)
def test_a_record_that_goes_on_and_on_is_passed_over_in_little_memory(path, before, filling, after):
    path.write_text(before + filling * (8_000_000 // len(filling)) + after)
    settings = FormatConfig(max_record_bytes=1000, max_batch_bytes=100_000)
    prompts, peak = with_peak(lambda: [each.prompt.text for each in read_log(path, settings)])
    assert prompts == ["a", "b"]
    assert peak < 4


BATCHES = {
    "OTLP": otlp_batch,
    "array": numbered,
    "page": lambda *calls: {"data": numbered(*calls)},
    "OTLP in a shipper's string": lambda *calls: {"message": json.dumps(otlp_batch(*calls))},
}


@pytest.mark.parametrize("batch", BATCHES.values(), ids=BATCHES)
def test_the_limit_for_a_call_is_applied_to_each_call_of_a_batch(batch):
    *fine, last = read_all(batch(0, 257, lambda number: 4500 if number < 256 else 1_000_000))
    assert [each.id for each in fine] == [f"r{number}" for number in range(256)]
    assert last == Skip("too_large")
    assert len(json.dumps(fine[0].record)) < 10_000  # Or each sampled call would keep its batch in memory.


def test_a_batch_over_its_own_limit_is_refused_whole():
    assert read_all(otlp_batch(0, 256), max_batch_bytes=1_100_000) == [Skip("too_large")]


def test_a_limit_for_calls_above_that_for_batches_holds():
    assert len(read_all(otlp_batch(0, 256), max_record_bytes=2_000_000, max_batch_bytes=1000)) == 256


@pytest.mark.parametrize("indent", [None, 2])
def test_the_file_commands_read_an_ordinary_batch(path, indent):
    path.write_text(json.dumps(otlp_batch(0, 256), indent=indent))
    assert len(list(read_log(path, FormatConfig()))) == 256


@pytest.mark.parametrize("source", ["file", "kafka"])
def test_a_sample_of_batches_is_counted_in_calls_and_drawn_from_all_of_them(request, path, source):
    batches = [otlp_batch(256 * number, 256 * (number + 1)) for number in range(12)]
    if source == "file":
        path.write_text("".join(json.dumps(batch) + "\n" for batch in batches))
        intake = Intake(file=path, sample_size=200)
    else:
        kafka = request.getfixturevalue("kafka")
        topic = kafka.new_topic(partitions=2)
        kafka.produce(topic, batches, compression_type="zstd", max_request_size=2_000_000)
        intake = Intake(kafka=kafka.settings(topic), sample_size=200)
    numbers = intake.take()
    assert (len(numbers), len(intake.sample.calls), intake.sample.new) == (200, 200, 12 * 256)
    assert {number // 256 for number in numbers} == set(range(12))
