"""Draws a sample of calls, bounded in number and in bytes, by seeking to offsets all over a log.

An offset is a record's number in a Kafka partition, or the byte at which a line of a file starts.
Each record has exactly one, so a record's chance of being drawn does not depend on its length.
"""

import heapq
import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from itertools import accumulate, pairwise
from typing import NamedTuple

from detectors.conversation import JsonObject
from monitor.config.source import SourceConfig
from monitor.logs.duplicates import counted_once
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.formats.reader import RecordReader

_MAX_SAMPLE_BYTES = 100_000_000
_LEAST_BYTES = 1000  # However short a call is, keeping it takes room.
_OBJECT_BYTES = 200  # Once parsed. A logged stream has hundreds of objects, which outweigh its text.
_RUNS = 100  # A sample is read in this many runs of neighbouring records.


@dataclass(frozen=True, slots=True, repr=False)  # No repr: raw text must not reach a log line.
class RawRecord:
    """A line or a Kafka message."""

    id: str  # The same whenever the record is read; used if it has no id of its own.
    value: bytes
    place: tuple[int, int] = (0, 0)  # Its stretch's part, and its offset.
    time: datetime | None = None
    fault: str | None = None  # Why a binary message could not be turned into JSON.


@dataclass(frozen=True, slots=True)
class Stretch:
    """The offsets from `start` up to `end` in one part of the log: a partition or a file."""

    part: int
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


ReadStretch = Callable[[Stretch], Iterable[RawRecord]]


class Call(NamedTuple):
    """What a record held; a batch holds many."""

    item: Exchange | Skip
    size: int  # About the memory that it takes, in bytes.
    place: tuple[int, int] = (0, 0)
    time: datetime | None = None  # When its record was written.


def calls_in(record: RawRecord, reader: RecordReader) -> list[Call]:
    """The calls of a batch have equal shares of its size."""
    if record.fault:
        return [Call(Skip(record.fault), 0, record.place, record.time)]
    items = reader.read(record.value, record.id, record.time)
    share = (len(record.value) + _OBJECT_BYTES * record.value.count(b"{")) // len(items)
    return [Call(item, 0 if isinstance(item, Skip) else share, record.place, record.time) for item in items]


@dataclass(frozen=True, slots=True)
class Sample:
    calls: list[Call]
    position: JsonObject
    new: int  # About how many calls these stand for.

    def exchanges_and_skips(self) -> tuple[list[Exchange], Counter[str]]:
        """The exchanges, and how many calls were skipped for each reason."""
        items = list(counted_once(call.item for call in self.calls))
        skipped = Counter(str(item) for item in items if isinstance(item, Skip))
        return [item for item in items if isinstance(item, Exchange)], skipped


class Reservoir:
    """Keeps the calls of highest rank. Skips are thinned with the exchanges, but take no exchange's place."""

    def __init__(self, size: int) -> None:
        self.offered = 0
        self._heap: list[tuple[float, int, Call]] = []
        self._places_left, self._bytes_left = size, _MAX_SAMPLE_BYTES
        self._last_dropped = -math.inf

    def offer(self, call: Call, rank: float) -> None:
        self.offered += 1
        if rank > self._last_dropped:
            heapq.heappush(self._heap, (rank, self.offered, call))
            self._count(call, -1)
        while min(self._places_left, self._bytes_left) < 0 and len(self._heap) > 1:
            self._last_dropped, _, dropped = heapq.heappop(self._heap)
            self._count(dropped, +1)

    def in_log_order(self) -> list[Call]:
        return [call for *_, call in sorted(self._heap, key=lambda kept: (kept[2].place, kept[1]))]

    def _count(self, call: Call, sign: int) -> None:
        self._places_left += sign * isinstance(call.item, Exchange)
        self._bytes_left += sign * max(call.size, _LEAST_BYTES)


class _BoundedReader:
    """Reads stretches until a number of records, or a sample's worth of bytes, has been read."""

    def __init__(self, read: ReadStretch, size: float) -> None:
        self._read, self._size = read, size
        self.records = self._bytes = 0
        self.covered = 0  # Offsets, whether they held a record or not.
        self.reached_bound = False

    @property
    def share_used(self) -> float:
        return max(self.records / self._size, self._bytes / _MAX_SAMPLE_BYTES)

    def read(self, stretches: Iterable[Stretch]) -> Iterator[RawRecord]:
        for stretch in stretches:
            for record in self._read(stretch):
                if self.share_used >= 1:
                    self.covered += record.place[1] - stretch.start
                    self.reached_bound = True
                    return
                self.records, self._bytes = self.records + 1, self._bytes + len(record.value)
                yield record
            self.covered += len(stretch)


def newest(stretches: Sequence[Stretch], read: ReadStretch, size: int) -> list[Stretch]:
    """The stretches cut to the last `size` records, each in proportion to its length."""
    total = sum(map(len, stretches))

    def between(deeper: int, shallower: int) -> Iterator[Stretch]:
        for stretch in stretches:
            start, end = (math.ceil(len(stretch) * min(depth / total, 1)) for depth in (deeper, shallower))
            yield Stretch(stretch.part, stretch.end - start, stretch.end - end)

    bounded = _BoundedReader(read, math.inf)
    places: list[tuple[int, int]] = []
    reached, depth = 0, math.ceil(size / 16)
    while len(places) < size:
        if reached >= total:
            return list(stretches)
        places += (record.place for record in bounded.read(between(depth, reached)))
        if bounded.reached_bound:  # Too heavy to count them all: the rest are taken to lie as close together.
            return list(between(math.ceil(size * bounded.covered / bounded.records), 0))
        reached, depth = depth, depth * 2
    parts = {stretch.part: stretch for stretch in stretches}
    places.sort(key=lambda place: (parts[place[0]].end - 1 - place[1]) / len(parts[place[0]]))
    starts = dict(places[:size])  # The last for each part is its oldest.
    return [replace(stretch, start=starts.get(stretch.part, stretch.end)) for stretch in stretches]


def draw(stretches: Sequence[Stretch], read: ReadStretch, settings: SourceConfig) -> tuple[list[Call], int]:
    """Calls from all over the stretches, and an estimate of how many these hold."""
    # The same stretch of log always gives the same sample, and the next stretch an independent one.
    rng = random.Random(repr(list(map(astuple, stretches))))
    bounded, reservoir = _BoundedReader(read, settings.sample_size), Reservoir(settings.sample_size)
    reader = RecordReader(settings)
    for record in bounded.read(_runs(stretches, bounded, rng)):
        for call in calls_in(record, reader):
            reservoir.offer(call, rng.random())
    estimate = reservoir.offered * sum(map(len, stretches)) / max(bounded.covered, 1)
    return reservoir.in_log_order(), round(estimate)


def _runs(stretches: Sequence[Stretch], bounded: _BoundedReader, rng: random.Random) -> Iterator[Stretch]:
    """Every offset once, in an order that is evenly spread wherever it is cut off.

    The stretches form a ring. Runs start at random all round it and grow together, a round at a time.
    """
    ring = list(filter(len, stretches)) * 2  # Twice, as the last run goes on past the end.
    edges = [0, *accumulate(map(len, ring))]
    if not (total := edges[-1] // 2):
        return
    count, turn = min(_RUNS, total), rng.randrange(total)
    shares = pairwise(total * number // count for number in range(count + 1))
    starts = sorted((turn + rng.randrange(*share)) % total for share in shares)
    runs = list(pairwise([*starts, starts[0] + total]))
    reached, depth = 0, 1
    while runs := [(start, end) for start, end in runs if start + reached < end]:
        rng.shuffle(runs)
        for start, end in runs:
            yield from _pieces(ring, edges, start + reached, min(start + depth, end))
        # Deep enough to reach the bound, going by what has been found so far.
        growth = 1 / min(max(bounded.share_used, 1 / 32), 0.8)
        reached, depth = depth, math.ceil(depth * growth)


def _pieces(stretches: Sequence[Stretch], edges: Sequence[int], start: int, end: int) -> Iterator[Stretch]:
    """The offsets from `start` to `end` of the stretches laid end to end."""
    for index in range(bisect_right(edges, start) - 1, len(stretches)):
        if edges[index] >= end:
            return
        stretch = stretches[index]
        shift = stretch.start - edges[index]
        yield Stretch(stretch.part, max(stretch.start, start + shift), min(stretch.end, end + shift))
