"""What one intake costs as the traffic grows a hundredfold, and as the records do, in a file and in Kafka.

python -m benchmarks.intake [traffic|large|batches|encodings|grouping]
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path
from unittest import mock

import orjson
import pytest
from kafka.net import KafkaNetClient
from kafka.protocol.producer import ProduceRequest
from kafka.record import MemoryRecordsBuilder

from benchmarks.tables import header, row
from monitor.config.source import SourceConfig
from monitor.logs.kafka import brokers
from monitor.logs.kafka.batches import batches_in
from monitor.logs.sources import open_source
from monitor.routes.router import Router
from tests.support.encodings import CALL_SCHEMA, avro_call, gen_ai, otlp_json, otlp_spans
from tests.support.intake import otlp_batch, run_one_cycle, send_megabytes, with_peak
from tests.support.kafka import KafkaBroker
from tests.support.kafka_services import Registry
from tests.support.servers import Unavailable
from tests.support.traffic import Traffic
from tests.support.world import World

COUNTS = (20_000, 2_000_000)
PARTITIONS = 8
BATCH = 50
RUNS = 10
COLUMNS = ("CPU, ms", "memory, MB", "fetched, MB", "estimated new", "tenths hit", "partitions hit")


def records(count):
    """Native records of 0.3 to 0.7 kB whose ids count up."""
    rng = random.Random(0)
    bodies = [
        json.dumps(
            {
                "request": each.request,
                "response": {"choices": [{"message": {"content": "Yes. " * rng.randrange(20, 100)}}]},
            }
        )[1:].encode()
        for each in Traffic().exchanges(1000, "You sell tents.")
    ]
    return (b'{"id": "%07d", %s' % (number, rng.choice(bodies)) for number in range(count))


def fill_topic(kafka, topic, count, values):
    """Batches go to the partitions in turn, as from a producer's sticky partitioner."""
    client = KafkaNetClient(bootstrap_servers=kafka.address)
    client.check_version()
    for turn in range(count // BATCH):
        batch = MemoryRecordsBuilder(magic=2, compression_type=0, batch_size=1 << 20)
        for _ in range(BATCH):
            batch.append(None, None, next(values))
        batch.close()
        data = [(topic, [(turn % PARTITIONS, bytes(batch.buffer()))])]
        client.send_and_receive(1, ProduceRequest(acks=1, timeout_ms=30_000, topic_data=data, max_version=12))
    client.close()


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def intake(settings, position):
    """Sample and parse, as the daemon does; the sample, the CPU seconds and the bytes fetched."""
    fetches = []

    def counting(fetched):
        fetches.append(len(fetched.records or b""))
        return batches_in(fetched)

    read_before, started = bytes_read(), time.process_time()
    with mock.patch.object(brokers, "batches_in", counting):
        sample = open_source(settings).sample(position)
    exchanges, _ = sample.exchanges_and_skips()
    return sample, exchanges, time.process_time() - started, sum(fetches) or bytes_read() - read_before


def measure(settings, position, count):
    costs = [intake(settings, position)[2:] for _ in range(RUNS)]
    (sample, exchanges, *_), memory = with_peak(lambda: intake(settings, position))
    tenths = Counter(int(exchange.id.removeprefix("r")) * 10 // count for exchange in exchanges)
    parts = Counter(call.place[0] for call in sample.calls)
    spread = [f"{len(it)}, {min(it.values())} to {max(it.values())} each" for it in (tenths, parts)]
    # Means, as about every other intake pays for a full garbage collection.
    seconds, fetched = map(statistics.fmean, zip(*costs, strict=True))
    return (seconds * 1000, memory, fetched / 1e6), [f"{sample.new:,}", *spread]


def report(name, results):
    for count, (costs, spread) in zip(COUNTS, results, strict=True):
        row(f"{name}, {count:,}", *(f"{cost:.1f}" for cost in costs), *spread)
    [(small, _), (large, _)] = results
    row(f"**{name}, ratio**", *(f"**{b / a:.2f}**" for a, b in zip(small, large, strict=True)), "", "", "")


def in_a_file(count, lines):
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        settings = SourceConfig(file=Path(file.name))
        position = open_source(settings).sample({}).position
        file.writelines(record + b"\n" for record in lines)
        file.flush()
        return measure(settings, position, count)


def in_a_topic(kafka, count):
    topic = kafka.new_topic(PARTITIONS)
    settings = SourceConfig.model_validate({"kafka": kafka.settings(topic)})
    position = open_source(settings).sample({}).position
    fill_topic(kafka, topic, count, records(count))
    return measure(settings, position, count)


def traffic():
    header("new records", *COLUMNS)
    report("file", [in_a_file(count, records(count)) for count in COUNTS])
    with KafkaBroker() as kafka:
        report("Kafka", [in_a_topic(kafka, count) for count in COUNTS])


def large():
    """The real daemon on 2,000 records of 1 MB over four partitions."""
    header("intake", "peak resident, MB", "seconds", "calls by partition", "calls by quarter of the time")
    with KafkaBroker() as kafka:
        for name, codec in [("first", None), ("later", None), ("later", "zstd")]:
            with (
                tempfile.TemporaryDirectory() as folder,
                pytest.MonkeyPatch.context() as patch,
                closing(World(Path(folder), patch)) as world,
            ):
                topic = kafka.new_topic(4)
                world.settings["source"] = {"kafka": kafka.settings(topic)}
                world.configure()
                if name == "later":
                    run_one_cycle(world)
                batching = (
                    {"batch_size": 10**8, "max_request_size": 10**8, "linger_ms": 5000} if codec else {}
                )
                send_megabytes(world, kafka, topic, 2000, compression_type=codec, **batching)
                started = time.monotonic()
                peak, *spreads = run_one_cycle(world)
                counts = (", ".join(str(it[key]) for key in sorted(it)) for it in spreads)
                name += f", {codec} batches of 100 MB" if codec else ""
                row(name, f"{peak:.0f}", f"{time.monotonic() - started:.0f}", *counts)


def batches():
    """A file of OTLP batches, each of 256 spans and 1.2 MB."""
    header("new calls", *COLUMNS)
    for count in (25_600, 256_000):
        lines = (json.dumps(otlp_batch(start, start + 256)).encode() for start in range(0, count, 256))
        costs, spread = in_a_file(count, lines)
        row(f"{count:,}", *(f"{cost:.1f}" for cost in costs), *spread)


def encodings():
    """The same calls as JSON and in binary. The intakes take turns, so that both meet the same noise."""
    calls = list(map(json.loads, records(1000)))
    for call in calls:
        call["response"]["choices"][0]["message"]["role"] = "assistant"
    requests = [otlp_spans(map(gen_ai, calls[start : start + 5])) for start in range(0, 1000, 5)]
    header("new messages", "JSON, CPU ms", "binary, CPU ms", "ratio")
    with KafkaBroker() as kafka, Registry() as registry:

        def intake_of(messages, count):
            topic = kafka.new_topic(PARTITIONS)
            given = kafka.settings(topic) | {"schema_registry": {"url": registry.url}}
            source = open_source(SourceConfig.model_validate({"kafka": given}))
            position = source.sample({}).position
            fill_topic(kafka, topic, count, cycle(messages))
            exchanges, skipped = source.sample(position).exchanges_and_skips()
            assert (len(exchanges), skipped) == (2000, {})

            def seconds():
                started = time.process_time()
                source.sample(position)
                return time.process_time() - started

            return seconds

        schema_id = registry.register(CALL_SCHEMA)
        forms = {
            "Avro, 1 call each": (calls, [avro_call(schema_id, call) for call in calls]),
            "OTLP, 5 spans each": (
                list(map(otlp_json, requests)),
                [it.SerializeToString() for it in requests],
            ),
        }
        for name, (plain, binary) in forms.items():
            for count in (2500, 250_000):
                pair = [intake_of(each, count) for each in (list(map(orjson.dumps, plain)), binary)]
                turns = [[each() for each in pair] for _ in range(RUNS)]
                as_json, as_binary = (statistics.fmean(each) * 1000 for each in zip(*turns, strict=True))
                row(
                    f"{name}, {count:,}",
                    f"{as_json:.0f}",
                    f"{as_binary:.0f}",
                    f"**{as_binary / as_json:.2f}**",
                )


def grouping():
    prompts = {
        "fixed": "You are a travel agent. Suggest trips briefly. Use at most 50 words.",
        "name and date filled in": "You advise {name} on bank fees. Today is {date}. Be brief.",
        "1 kB of passages filled in": "Answer from the manual.\n\nContext:\n{passages}\n{passages}",
        "none": "",
    }
    header("system prompt", "route, µs", "revision, µs")
    for name, system in prompts.items():
        batch, router = Traffic().exchanges(10_000, system), Router()
        started = time.process_time()
        routes = [router.route_of(exchange) for exchange in batch]
        routed = time.process_time()
        for exchange, route in zip(batch, routes, strict=True):
            router.revision_of(exchange, route)
        row(
            name,
            *(f"{span / len(batch) * 1e6:.0f}" for span in (routed - started, time.process_time() - routed)),
        )


def main():
    for part in (traffic, large, batches, encodings, grouping):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            try:
                part()
            except Unavailable as reason:
                print(f"\nKafka was not measured: {reason}")
            print()


if __name__ == "__main__":
    main()
