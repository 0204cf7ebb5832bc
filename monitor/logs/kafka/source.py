"""Samples Kafka topics by seeking: no consumer group, no commits, and nothing written to Kafka."""

import heapq
import logging
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import groupby
from operator import attrgetter

from cachetools import LRUCache

from detectors.conversation import JsonObject
from monitor.config.source import KafkaConfig, SourceConfig
from monitor.errors import UserError
from monitor.logs.encodings.messages import as_json
from monitor.logs.kafka.batches import RecordBatch
from monitor.logs.kafka.brokers import EARLIEST, LATEST, Brokers, BrokersUnavailable, Partition
from monitor.logs.kafka.registry import SchemaRegistry
from monitor.logs.kafka.tokens import Tokens
from monitor.logs.sampling import Call, RawRecord, Sample, Stretch, draw, newest

log = logging.getLogger(__name__)

_SETTLING_SECONDS = 20  # Kafka takes 9 by default to notice that a broker has died.
_EPOCH = datetime.fromtimestamp(0, UTC)
_MIN_FETCH_BYTES = 64_000  # Enough for most runs, since a second request costs more than spare bytes do.
_MAX_FETCH_BYTES = 4_000_000
_KEPT_BYTES = 16_000_000
_LOOK_BACK_SECONDS = [60 * 4**step for step in range(11)]  # From a minute to two years.


class KafkaSource:
    def __init__(self, kafka: KafkaConfig, settings: SourceConfig) -> None:
        self._kafka = kafka
        self._settings = settings
        self._known_brokers: list[str] = []
        self._tokens = Tokens(kafka.sasl) if kafka.sasl and not kafka.sasl.password_env else None
        self._read_framed = SchemaRegistry(kafka.schema_registry).read if kafka.schema_registry else None

    def sample(self, position: JsonObject) -> Sample:
        """Connects afresh each time, so a restarted or moved broker needs no care."""
        deadline, pause = None, 0.25
        while True:
            try:
                with closing(Brokers(self._kafka, self._known_brokers, self._tokens)) as brokers:
                    return self._sample(brokers, position)
            except BrokersUnavailable:
                deadline = deadline or time.monotonic() + _SETTLING_SECONDS
                if time.monotonic() >= deadline:
                    raise
            time.sleep(pause := min(2 * pause, 2))

    def _sample(self, brokers: Brokers, position: JsonObject) -> Sample:
        partitions = _with_a_leader(self._chosen(brokers.partitions()))
        self._known_brokers = brokers.addresses()
        starts, ends = brokers.offsets(partitions, EARLIEST), brokers.offsets(partitions, LATEST)
        stretches = [Stretch(part, min(starts[part], end), end) for part, end in enumerate(ends)]
        reader = _PartitionReader(brokers, partitions, self._settings.longest_record)
        size = self._settings.sample_size
        if "partitions" in position:
            stretches = [_unread(it, partitions[it.part], position["partitions"]) for it in stretches]
        else:
            stretches = newest(_recent(brokers, partitions, stretches, size), reader.read, size)
        calls, new = draw(stretches, lambda it: map(self._as_json, reader.read(it)), self._settings)
        reached = {it.name: [it.topic_id, end] for it, end in zip(partitions, ends, strict=True)}
        # Partitions out of sight keep their place, in case they come back.
        return Sample(_interleaved(calls), {"partitions": position.get("partitions", {}) | reached}, new)

    def _as_json(self, record: RawRecord) -> RawRecord:
        """Before it is weighed, so that a denser encoding does not make an intake do more."""
        return as_json(record, self._settings.longest_record, self._read_framed)

    def _chosen(self, partitions: list[Partition]) -> list[Partition]:
        topics = {partition.topic for partition in partitions}
        chosen: set[str] = set()
        for pattern in self._kafka.topics:
            matching = {topic for topic in topics if fnmatchcase(topic, pattern)}
            if not matching:
                nearest = get_close_matches(pattern, topics, n=1)
                hint = f" (did you mean `{nearest[0]}`?)" if nearest else ""
                raise UserError(
                    f"Kafka has no topic `{pattern}` that this user may see{hint}; "
                    "check `source.kafka.topics` and the user's permissions"
                )
            chosen |= matching
        return sorted((it for it in partitions if it.topic in chosen), key=attrgetter("topic", "number"))


def _with_a_leader(partitions: list[Partition]) -> list[Partition]:
    served = [partition for partition in partitions if partition.leader >= 0]
    if not served:
        raise BrokersUnavailable("no Kafka broker serves the log topics now; check the cluster's health")
    if len(served) < len(partitions):
        log.warning("some partitions have no leader", extra={"partitions": len(partitions) - len(served)})
    return served


def _unread(stretch: Stretch, partition: Partition, reached: JsonObject) -> Stretch:
    topic_id, offset = reached.get(partition.name, (None, 0))
    if topic_id != partition.topic_id or offset > stretch.end:  # A new partition, or a topic made again.
        return stretch
    return replace(stretch, start=max(stretch.start, offset))


def _recent(
    brokers: Brokers, partitions: list[Partition], stretches: list[Stretch], size: int
) -> list[Stretch]:
    """The stretches cut to a recent time that fills a sample, so that a disused topic has no share in it."""
    for seconds in _LOOK_BACK_SECONDS:
        since = brokers.offsets(partitions, int((time.time() - seconds) * 1000))
        active = (it for it in stretches if 0 <= since[it.part] < it.end)
        recent = [replace(it, start=max(it.start, since[it.part])) for it in active]
        if sum(map(len, recent)) >= size:
            return recent
    return stretches


def _interleaved(calls: list[Call]) -> list[Call]:
    """Partitions merged by time, each staying in its own order."""
    by_partition = groupby(calls, lambda call: call.place[0])
    return list(heapq.merge(*(list(run) for _, run in by_partition), key=lambda it: it.time or _EPOCH))


class _PartitionReader:
    def __init__(self, brokers: Brokers, partitions: list[Partition], longest_record: int) -> None:
        self._brokers = brokers
        self._partitions = partitions
        self._limit = longest_record + 1
        self._bytes_per_offset = 0.0
        # A run is read in several rounds, and a broker would send its whole batch again for each.
        self._kept: LRUCache[Stretch, list[RecordBatch]] = LRUCache(_KEPT_BYTES, getsizeof=_bytes_in)

    def read(self, stretch: Stretch) -> Iterator[RawRecord]:
        part, start, end = stretch.part, stretch.start, stretch.end
        name = self._partitions[part].name
        while start < end and (batches := self._from_memory(part, start) or self._fetch(part, start, end)):
            for batch in batches:
                for offset, timestamp, value in batch.messages(start, end, self._limit):
                    yield RawRecord(f"{name}/{offset}/{timestamp}", value, (part, offset), _time(timestamp))
            start = batches[-1].header.next_offset

    def _from_memory(self, part: int, offset: int) -> list[RecordBatch]:
        holding = (it for it in self._kept if it.part == part and it.start <= offset < it.end)
        return next((self._kept[it] for it in holding), [])

    def _fetch(self, part: int, start: int, end: int) -> list[RecordBatch]:
        wanted = min(max(int((end - start) * self._bytes_per_offset), _MIN_FETCH_BYTES), _MAX_FETCH_BYTES)
        if batches := self._brokers.fetch(self._partitions[part], start, wanted):
            held = Stretch(part, min(start, batches[0].header.base_offset), batches[-1].header.next_offset)
            self._bytes_per_offset = _bytes_in(batches) / len(held)
            if _bytes_in(batches) <= _KEPT_BYTES:
                self._kept[held] = batches
        return batches


def _bytes_in(batches: list[RecordBatch]) -> int:
    return sum(batch.header.size_in_bytes for batch in batches)


def _time(milliseconds: int) -> datetime | None:
    """Producers set timestamps, and some set none or use another unit."""
    plausible = 0 < milliseconds < (time.time() + 86_400) * 1000
    return _EPOCH + timedelta(milliseconds=milliseconds) if plausible else None
