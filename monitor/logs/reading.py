"""Reading one line or Kafka message, in any supported format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

import orjson

from detectors.conversation import JsonObject
from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.formats import spans
from monitor.logs.formats.exchanges import exchange_from
from monitor.logs.formats.times import time_of
from monitor.logs.formats.wrappers import Layouts
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.jsontext import parse
from monitor.providers.replay_mark import MARK

# Where log shippers and exports put the record, or the list of records, that they carry.
_ENVELOPES = ("log", "message", "msg", "jsonPayload", "textPayload", "_source", "body", "payload", "value")
_LISTS = ("data", "records", "observations", "logEvents", "items", "spans")
_ENVELOPE_TIMES = ("timestamp", "@timestamp", "date", "time")
_MOST_ENVELOPES = 5
_OBJECT_BYTES = 200  # Once parsed. A logged stream has hundreds of objects, which outweigh its text.
_JSON_START = re.compile(rb'\A\W{0,3}\s*\[\s*\{|\{\s*"')


class RecordReader:
    def __init__(self, settings: FormatConfig) -> None:
        self._settings = settings
        self._layouts = Layouts(settings.mapping)

    def read(self, raw: bytes | None, fallback_id: str) -> list[Exchange | Skip]:
        """Each exchange in `raw`, or the reason that there is none. Never raises."""
        if not raw or raw.isspace():
            return [Skip("empty")]
        if len(raw) > self._settings.longest_record:
            return [Skip("too_large")]
        ids = chain([fallback_id], (f"{fallback_id}.{number}" for number in count(2)))
        items = list(self._read(raw, ids, MARK.encode() in raw, _MOST_ENVELOPES))
        is_batch = len(items) > 1
        return items if is_batch or len(raw) <= self._settings.max_record_bytes else [Skip("too_large")]

    def read_with_sizes(self, raw: bytes, fallback_id: str) -> list[tuple[Exchange | Skip, int]]:
        """Each item with about the memory that it takes. The calls of a batch have equal shares."""
        items = self.read(raw, fallback_id)
        size = (len(raw) + _OBJECT_BYTES * raw.count(b"{")) // len(items)
        return [(item, size) for item in items]

    def _read(self, value: Any, ids: Iterator[str], marked: bool, depth: int) -> Iterator[Exchange | Skip]:
        """A fault in one record of a batch costs that record alone."""
        try:
            if isinstance(value, bytes | str):
                value = _json_in(value.encode() if isinstance(value, str) else value)
            if isinstance(value, dict) and depth:
                yield from self._read_object(value, ids, marked, depth)
            elif isinstance(value, list) and value and depth:
                for each in value:
                    yield from self._read(each, ids, marked, depth - 1)
            else:
                yield Skip("not_llm")
        except Unusable as unusable:
            yield Skip(unusable.reason)
        except MISSHAPEN:
            yield Skip("malformed")

    def _read_object(
        self, record: JsonObject, ids: Iterator[str], marked: bool, depth: int
    ) -> Iterator[Exchange | Skip]:
        if not spans.BATCH_KEYS.isdisjoint(record):
            yield from self._read(list(spans.spans_in(record)), ids, marked, depth)
        elif batch := self._layouts.batch_in(record):
            yield from self._read(batch, ids, marked, depth - 1)
        elif exchange := self._exchange(record, ids):
            yield Skip("own_replay") if marked and _is_own_replay(exchange) else exchange
        else:
            carried = _carried_by(record)
            items = list(self._read(carried, ids, marked, depth - 1))
            if len(items) > 1:  # One sampled call must not keep its whole batch in memory.
                record = {key: value for key, value in record.items() if value is not carried}
            for item in items:
                yield item if isinstance(item, Skip) else self._with_envelope(item, record)

    def _exchange(self, record: JsonObject, ids: Iterator[str]) -> Exchange | None:
        nested = spans.with_nested_attributes(record) if spans.is_span(record) else record
        fields = self._layouts.fields(nested, record)
        if fields and len(orjson.dumps(record)) > self._settings.max_record_bytes:
            raise Unusable("too_large")
        return exchange_from(fields, nested, next(ids), self._settings.date_order) if fields else None

    def _with_envelope(self, exchange: Exchange, envelope: JsonObject) -> Exchange:
        """The record's own time wins. Filters see the envelope's fields too, such as the pod's namespace."""
        times = (time_of(envelope.get(key), self._settings.date_order) for key in _ENVELOPE_TIMES)
        time = exchange.time or next(filter(None, times), None)
        return replace(exchange, time=time, record=envelope | exchange.record)


def _json_in(line: bytes) -> Any:
    """Logging libraries and container runtimes put a time and a level before the JSON."""
    if line.startswith(b"{"):
        return parse(line)
    start = _JSON_START.search(line, 0, 500)
    return parse(line[start.start() :]) if start else None


def _carried_by(envelope: JsonObject) -> Any:
    for key in (*_ENVELOPES, *_LISTS):
        carried = envelope.get(key)
        if isinstance(carried, dict | list) or (isinstance(carried, str) and "{" in carried):
            return carried
    return None


def _is_own_replay(exchange: Exchange) -> bool:
    return MARK.encode() in orjson.dumps(exchange.record) and MARK not in exchange.prompt.text
