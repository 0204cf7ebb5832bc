"""Reading one line or Kafka message, in any supported format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain, count
from typing import Any, NamedTuple

import orjson

from detectors.conversation import JsonObject
from detectors.tripwire.prompts import is_tripwire_call
from monitor.config.formats import FormatConfig
from monitor.logs.duplicates import counted_once
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.formats import spans
from monitor.logs.formats.builder import exchange_from, span_of
from monitor.logs.formats.fields import FieldFinder
from monitor.logs.formats.times import time_of
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.replay_mark import MARK
from monitor.providers.safe_json import parse

# Where log shippers and exports put the record, or the list of records, that they carry.
_ENVELOPES = ("log", "message", "msg", "jsonPayload", "textPayload", "_source", "body", "payload", "value")
_LISTS = ("data", "records", "observations", "logEvents", "items", "spans", "runs", "events", "traces")
_ENVELOPE_TIMES = ("timestamp", "@timestamp", "date", "time")
_MOST_ENVELOPES = 5
_JSON_START = re.compile(rb'\A\W{0,3}\s*\[\s*\{|\{\s*"')


class _Line(NamedTuple):
    """What holds for all the records in one line or message."""

    ids: Iterator[str]  # For those that have none.
    has_replay_mark: bool
    is_large: bool  # Over the limit for one call.
    time: datetime | None


class RecordReader:
    def __init__(self, settings: FormatConfig) -> None:
        self._settings = settings
        self._finder = FieldFinder(settings.mapping)

    def read(
        self, raw: bytes | None, fallback_id: str, time: datetime | None = None
    ) -> list[Exchange | Skip]:
        """Each exchange in `raw`, or the reason that there is none. Never raises.

        An exchange has its record's own time, else its envelope's, else `time`.
        """
        if not raw or raw.isspace():
            return [Skip("empty")]
        if len(raw) > self._settings.longest_record:
            return [Skip("too_large")]
        ids = chain([fallback_id], (f"{fallback_id}.{number}" for number in count(2)))
        line = _Line(ids, MARK.encode() in raw, len(raw) > self._settings.max_record_bytes, time)
        items = list(counted_once(self._read(raw, line, _MOST_ENVELOPES)))
        return [Skip("too_large")] if line.is_large and len(items) <= 1 else items

    def _read(self, value: Any, line: _Line, depth: int) -> Iterator[Exchange | Skip]:
        """A fault in one record of a batch costs that record alone."""
        try:
            if isinstance(value, bytes | str):
                value = _json_in(value.encode() if isinstance(value, str) else value)
            if isinstance(value, dict) and depth:
                yield from self._read_object(value, line, depth)
            elif isinstance(value, list) and value and depth:
                for each in value:
                    yield from self._read(each, line, depth - 1)
            else:
                yield Skip("not_llm")
        except Unusable as unusable:
            yield Skip(unusable.reason)
        except MISSHAPEN:
            yield Skip("malformed")

    def _read_object(self, record: JsonObject, line: _Line, depth: int) -> Iterator[Exchange | Skip]:
        if not spans.BATCH_KEYS.isdisjoint(record):
            yield from self._read(list(spans.spans_in(record)), line, depth)
        elif batch := self._finder.batch_in(record):
            yield from self._read(batch, line, depth - 1)
        elif not isinstance(record.get("spans"), list) and (item := self._exchange(record, line)):
            yield item
        else:
            carried = _carried_by(record)
            items = list(self._read(carried, line._replace(time=None), depth - 1))
            if len(items) > 1:  # One sampled call must not keep its whole batch in memory.
                record = {key: value for key, value in record.items() if value is not carried}
            for item in items:
                yield item if isinstance(item, Skip) else self._with_envelope(item, record, line)

    def _exchange(self, record: JsonObject, line: _Line) -> Exchange | Skip | None:
        nested = spans.with_nested_attributes(record) if spans.is_span(record) else record
        fields = self._finder.fields(nested, record)
        if not fields:
            return None
        if line.is_large and len(orjson.dumps(record)) > self._settings.max_record_bytes:
            raise Unusable("too_large")
        try:
            exchange = exchange_from(fields, nested, self._settings.date_order, next(line.ids), line.time)
        except (Unusable, *MISSHAPEN) as error:
            reason = error.reason if isinstance(error, Unusable) else "malformed"
            return Skip(reason, fields["format"], span_of(fields))
        is_ours = (line.has_replay_mark and _is_own_replay(exchange)) or is_tripwire_call(exchange.prompt)
        return Skip("own_replay") if is_ours else exchange

    def _with_envelope(self, exchange: Exchange, envelope: JsonObject, line: _Line) -> Exchange:
        """Filters see the envelope's fields too, such as the pod's namespace."""
        times = (time_of(envelope.get(key), self._settings.date_order) for key in _ENVELOPE_TIMES)
        time = exchange.time or next(filter(None, times), line.time)
        return replace(exchange, time=time, record=envelope | exchange.record)


def _json_in(line: bytes) -> Any:
    """Logging libraries and container runtimes put a time and a level before the JSON."""
    if line.startswith(b"{"):
        return parse(line)
    if start := _JSON_START.search(line, 0, 500):
        return parse(line[start.start() :])
    raise Unusable("not_llm")


def _carried_by(envelope: JsonObject) -> Any:
    for key in (*_ENVELOPES, *_LISTS):
        carried = envelope.get(key)
        if isinstance(carried, dict | list) or (isinstance(carried, str) and "{" in carried):
            return carried
    return None


def _is_own_replay(exchange: Exchange) -> bool:
    return MARK.encode() in orjson.dumps(exchange.record) and MARK not in exchange.prompt.text
