"""Samples Kafka topics by seeking: no consumer group, no commits, and nothing written to the cluster."""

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
from monitor.config.source import Kafka, SourceConfig
from monitor.errors import UserError
from monitor.logs.kafka.batches import Batch, batches_in
from monitor.logs.kafka.brokers import EARLIEST, LATEST, Cluster, Partition, Unsettled
from monitor.logs.sample import Call, Sample
from monitor.logs.sampling import Record, Span, draw, newest

log = logging.getLogger(__name__)

_SETTLING_SECONDS = 20  # Kafka takes 9 by default to notice that a broker has died.
_EPOCH = datetime.fromtimestamp(0, UTC)
_MIN_FETCH_BYTES, _MAX_FETCH_BYTES = 32_000, 4_000_000
_KEPT_BYTES = 16_000_000
_LOOK_BACK_SECONDS = [60 * 4**step for step in range(11)]  # From a minute to two years.


class KafkaSource:
    def __init__(self, kafka: Kafka, settings: SourceConfig) -> None:
        self._kafka = kafka
        self._settings = settings
        self._brokers: list[str] = []
        self.bytes_fetched = 0

    def sample(self, position: JsonObject) -> Sample:
        """Connects afresh each time, so a restarted or moved broker needs no care."""
        deadline, pause = None, 0.25
        while True:
            try:
                with closing(Cluster(self._kafka, self._brokers)) as cluster:
                    return self._sample(cluster, position)
            except Unsettled:
                deadline = deadline or time.monotonic() + _SETTLING_SECONDS
                if time.monotonic() >= deadline:
                    raise
            time.sleep(pause := min(2 * pause, 2))

    def _sample(self, cluster: Cluster, position: JsonObject) -> Sample:
        partitions = _with_a_leader(self._chosen(cluster.partitions()))
        self._brokers = cluster.brokers()
        starts, ends = cluster.offsets(partitions, EARLIEST), cluster.offsets(partitions, LATEST)
        spans = [Span(part, min(starts[it], ends[it]), ends[it]) for part, it in enumerate(partitions)]
        reader = _Reader(cluster, partitions, self._settings.longest_record)
        size = self._settings.sample_size
        if "partitions" in position:
            spans = [_unread(span, partitions[span.part], position["partitions"]) for span in spans]
        else:
            spans = newest(_recent(cluster, partitions, spans, size), reader.read, size)
        calls, new = draw(spans, reader.read, self._settings)
        self.bytes_fetched += reader.bytes_fetched
        # Partitions out of sight keep their place, in case they come back.
        reached = position.get("partitions", {}) | {it.name: [it.topic_id, ends[it]] for it in partitions}
        return Sample(_interleaved(calls), {"partitions": reached}, new)

    def _chosen(self, partitions: list[Partition]) -> list[Partition]:
        topics = {partition.topic for partition in partitions}
        chosen: set[str] = set()
        for pattern in self._kafka.topics:
            matching = {topic for topic in topics if fnmatchcase(topic, pattern)}
            if not matching:
                nearest = "".join(
                    f" (did you mean `{it}`?)" for it in get_close_matches(pattern, topics, n=1)
                )
                raise UserError(
                    f"Kafka has no topic `{pattern}` that this user may see{nearest}; "
                    "check `source.kafka.topics` and the user's permissions"
                )
            chosen |= matching
        return sorted((it for it in partitions if it.topic in chosen), key=attrgetter("topic", "number"))


def _with_a_leader(partitions: list[Partition]) -> list[Partition]:
    served = [partition for partition in partitions if partition.leader >= 0]
    if not served:
        raise Unsettled("no Kafka broker serves the log topics now; check the cluster's health")
    if len(served) < len(partitions):
        log.warning("some partitions have no leader", extra={"partitions": len(partitions) - len(served)})
    return served


def _unread(span: Span, partition: Partition, reached: JsonObject) -> Span:
    topic_id, offset = reached.get(partition.name, (None, 0))
    if topic_id != partition.topic_id or offset > span.end:  # A new partition, or a topic made again.
        return span
    return replace(span, start=max(span.start, offset))


def _recent(cluster: Cluster, partitions: list[Partition], spans: list[Span], size: int) -> list[Span]:
    """The spans cut to a recent time that fills a sample, so that a disused topic has no share in it."""
    for seconds in _LOOK_BACK_SECONDS:
        since = cluster.offsets(partitions, int((time.time() - seconds) * 1000))
        recent = [
            replace(span, start=max(span.start, since[partition]))
            for span, partition in zip(spans, partitions, strict=True)
            if 0 <= since[partition] < span.end
        ]
        if sum(map(len, recent)) >= size:
            return recent
    return spans


def _interleaved(calls: list[Call]) -> list[Call]:
    """Partitions merged by time, each staying in its own order."""
    by_partition = groupby(calls, lambda call: call.place[0])
    return list(heapq.merge(*(list(run) for _, run in by_partition), key=lambda it: it.time or _EPOCH))


class _Reader:
    def __init__(self, cluster: Cluster, partitions: list[Partition], longest_record: int) -> None:
        self._cluster = cluster
        self._partitions = partitions
        self._limit = longest_record + 1
        self._bytes_per_offset = 0.0
        # A run is read in several rounds, and a broker would send its whole batch again for each.
        self._kept: LRUCache[Span, list[Batch]] = LRUCache(_KEPT_BYTES, getsizeof=_bytes_in)
        self.bytes_fetched = 0

    def read(self, span: Span) -> Iterator[Record]:
        name = self._partitions[span.part].name
        while span.start < span.end and (batches := self._from_memory(span) or self._from_broker(span)):
            for batch in batches:
                for offset, timestamp, value in batch.messages(span.start, span.end, self._limit):
                    yield Record(f"{name}/{offset}/{timestamp}", value, (span.part, offset), _time(timestamp))
            span = replace(span, start=batches[-1].header.next_offset)

    def _from_memory(self, span: Span) -> list[Batch]:
        holding = (it for it in self._kept if it.part == span.part and it.start <= span.start < it.end)
        return self._kept.get(next(holding, span), [])

    def _from_broker(self, span: Span) -> list[Batch]:
        wanted = min(max(int(len(span) * self._bytes_per_offset), _MIN_FETCH_BYTES), _MAX_FETCH_BYTES)
        fetched = self._cluster.fetch(self._partitions[span.part], span.start, wanted)
        if fetched is None or not (batches := list(batches_in(fetched))):
            return []
        held = Span(span.part, min(span.start, batches[0].header.base_offset), batches[-1].header.next_offset)
        self.bytes_fetched += len(fetched.records)
        self._bytes_per_offset = _bytes_in(batches) / len(held)
        if _bytes_in(batches) <= _KEPT_BYTES:
            self._kept[held] = batches
        return batches


def _bytes_in(batches: list[Batch]) -> int:
    return sum(batch.header.size_in_bytes for batch in batches)


def _time(milliseconds: int) -> datetime | None:
    """Producers set timestamps, and some set none or use another unit."""
    plausible = 0 < milliseconds < (time.time() + 86_400) * 1000
    return _EPOCH + timedelta(milliseconds=milliseconds) if plausible else None
