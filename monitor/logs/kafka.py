"""Samples Kafka topics by seeking: no consumer group, no commits, and nothing written to the cluster."""

import heapq
import logging
import random
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import groupby
from operator import attrgetter
from typing import Any

from kafka.errors import UnsupportedCodecError
from kafka.record import MemoryRecords

from detectors.conversation import JsonObject
from monitor.config.source import Kafka, Source
from monitor.errors import UserError
from monitor.logs.cluster import EARLIEST, LATEST, Cluster, Partition, Unsettled, committed_batches
from monitor.logs.sampling import Record, Sample, Span, draw, newest

log = logging.getLogger(__name__)

_RETRY_SECONDS = (0.5, 1, 2)
_EPOCH = datetime.fromtimestamp(0, UTC)
_MAX_FETCH_BYTES = 4_000_000
_LOOK_BACK_SECONDS = [60 * 4**step for step in range(11)]  # From a minute to two years.


class KafkaSource:
    def __init__(self, kafka: Kafka, settings: Source) -> None:
        self._kafka = kafka
        self._settings = settings
        self.bytes_fetched = 0

    def sample(self, position: JsonObject) -> Sample:
        """Connects afresh each time, so a restarted or moved broker needs no care."""
        for pause in _RETRY_SECONDS:
            with suppress(Unsettled), closing(Cluster(self._kafka)) as cluster:
                return self._sample(cluster, position)
            time.sleep(pause)
        with closing(Cluster(self._kafka)) as cluster:
            return self._sample(cluster, position)

    def _sample(self, cluster: Cluster, position: JsonObject) -> Sample:
        chosen = self._chosen(cluster.partitions())
        partitions = _with_a_leader(chosen)
        starts, ends = cluster.offsets(partitions, EARLIEST), cluster.offsets(partitions, LATEST)
        spans = [Span(part, min(starts[it], ends[it]), ends[it]) for part, it in enumerate(partitions)]
        reader = _Reader(cluster, partitions, self._settings.max_record_bytes)
        size = self._settings.sample_size
        if "partitions" in position:
            spans = [_unread(span, partitions[span.part], position["partitions"]) for span in spans]
            records, new = draw(spans, reader.read, size, random.Random())
        else:
            records = newest(_recent(cluster, partitions, spans, size), reader.read, size)
            new = len(records)
        self.bytes_fetched += reader.bytes_fetched
        # Partitions out of sight keep their place, in case they come back.
        reached = position.get("partitions", {}) | {it.name: [it.topic_id, ends[it]] for it in partitions}
        return Sample(_interleaved(records), {"partitions": reached}, new)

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


def _interleaved(records: list[Record]) -> list[Record]:
    """Partitions merged by time, each staying in its own order."""
    by_partition = groupby(records, lambda record: record.place[0])
    return list(heapq.merge(*(list(run) for _, run in by_partition), key=lambda it: it.time or _EPOCH))


class _Reader:
    def __init__(self, cluster: Cluster, partitions: list[Partition], max_record_bytes: int) -> None:
        self._cluster = cluster
        self._partitions = partitions
        self._max_record_bytes = max_record_bytes
        self._bytes_per_offset = 0.0
        self.bytes_fetched = 0

    def read(self, span: Span) -> Iterator[Record]:
        partition, offset = self._partitions[span.part], span.start
        while offset < span.end:
            wanted = min(int((span.end - offset) * self._bytes_per_offset) + 1, _MAX_FETCH_BYTES)
            fetched = self._cluster.fetch(partition, offset, wanted)
            if fetched is None or not (batches := MemoryRecords(fetched.records or b"")).has_next():
                return
            self.bytes_fetched += len(fetched.records)
            for batch, committed in committed_batches(fetched, batches):
                self._bytes_per_offset = batch.size_in_bytes / (batch.next_offset - batch.base_offset)
                if committed and batch.base_offset < span.end:
                    yield from self._records(batch, replace(span, start=offset))
                offset = batch.next_offset

    def _records(self, batch: Any, span: Span) -> Iterator[Record]:
        partition = self._partitions[span.part]
        try:
            for message in batch:
                if message.offset >= span.end:
                    return
                if message.offset >= span.start:
                    yield Record(
                        id=f"{partition.name}/{message.offset}/{message.timestamp}",
                        # One byte over the limit is enough for the record to be refused as too large.
                        value=message.value and message.value[: self._max_record_bytes + 1],
                        time=_time(message.timestamp),
                        place=(span.part, message.offset),
                    )
        except UnsupportedCodecError as error:
            raise UserError(
                f"cannot read `{partition.topic}`: {error}; install kafka-python[lz4,snappy,zstd]"
            ) from None


def _time(milliseconds: int) -> datetime | None:
    """Producers set timestamps, and some set none or use another unit."""
    plausible = 0 < milliseconds < (time.time() + 86_400) * 1000
    return _EPOCH + timedelta(milliseconds=milliseconds) if plausible else None
