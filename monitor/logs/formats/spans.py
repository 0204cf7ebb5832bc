"""Trace spans, from OTLP/JSON or an exporter's own form, with their attributes as plain nested values."""

from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import MAX_DEPTH, parse

# A resource's list, a scope's list and the items' list: for traces, then for log events.
_BATCHES = {
    "resourceSpans": ("scopeSpans", "spans"),
    "resource_spans": ("scope_spans", "spans"),
    "batches": ("scopeSpans", "spans"),
    "resourceLogs": ("scopeLogs", "logRecords"),
}
BATCH_KEYS = _BATCHES.keys()


def spans_in(batch: JsonObject) -> Iterator[JsonObject]:
    for key, (scopes, items) in _BATCHES.items():
        for resource in batch.get(key) or ():
            described = _nested(_plain_pairs((resource.get("resource") or {}).get("attributes") or ()))
            spans = (
                {"attributes": {}, **span, "resource": described, "scope": scope.get("scope")}
                for scope in resource.get(scopes) or resource.get("instrumentationLibrarySpans") or ()
                for span in scope.get(items) or ()
            )
            # A batch groups spans by library, which puts two spans of one call too far apart to be matched.
            yield from sorted(spans, key=_end)


def _end(span: JsonObject) -> str:
    return str(span.get("endTimeUnixNano") or span.get("end_time_unix_nano") or "").zfill(20)


def is_span(record: JsonObject) -> bool:
    is_jaegers = "spanID" in record and "tags" in record
    return is_jaegers or (isinstance(record.get("attributes"), dict | list) and "request" not in record)


def with_nested_attributes(span: JsonObject) -> JsonObject:
    """Some libraries put the messages on the span's events, so those attributes count too."""
    flat: JsonObject = {}
    for holder in (*(span.get("events") or span.get("logs") or ()), span):
        attributes = holder.get("attributes") or holder.get("tags") or holder.get("fields") or {}
        flat |= attributes if isinstance(attributes, dict) else _plain_pairs(attributes)
    if str(flat.get("mlflow.spanType")).startswith('"'):  # MLflow writes every value as JSON.
        flat = {key: parse(value) if str(value).startswith('"') else value for key, value in flat.items()}
    return span | {"attributes": _nested(flat)}


def _plain_pairs(pairs: Any) -> JsonObject:
    return {pair["key"]: _plain(pair.get("value")) for pair in pairs}


def _plain(typed: Any) -> Any:
    if not isinstance(typed, dict):
        return typed
    if not typed:
        return None
    kind, value = next(iter(typed.items()))
    if kind.startswith("array"):
        return list(map(_plain, value.get("values") or ()))
    if kind.startswith("kvlist"):
        return _plain_pairs(value.get("values") or ())
    return int(value) if kind.startswith("int") else value


def _nested(flat: JsonObject) -> Any:
    """`a.0.b` becomes `{"a": [{"b": ...}]}`. Where a key is also a prefix, the longer keys win."""
    tree: JsonObject = {}
    for key in sorted(flat):
        *parents, leaf = key.split(".")
        if len(parents) > MAX_DEPTH:
            raise Unusable("too_deep")
        node = tree
        for parent in parents:
            if not isinstance(node.get(parent), _Branch):
                node[parent] = _Branch(node[parent] if isinstance(node.get(parent), dict) else {})
            node = node[parent]
        node[leaf] = _nested_items(flat[key])
    return {key: _with_lists(value) for key, value in tree.items()}


class _Branch(dict[str, Any]):
    """A level made from dotted keys, as against an object that was logged as one."""


def _nested_items(value: Any) -> Any:
    """OpenInference's nested form has dotted keys again inside each message."""
    if not isinstance(value, list):
        return value
    return [_nested(item) if isinstance(item, dict) and "." in "".join(item) else item for item in value]


def _with_lists(node: Any) -> Any:
    if not isinstance(node, _Branch):
        return node
    if numbers := sorted(int(key) for key in node if key.isdecimal()):
        if numbers != list(range(numbers[0], numbers[0] + len(numbers))) or numbers[0] > 1:
            raise Unusable("truncated")  # An attribute limit dropped some of the messages.
        return [_with_lists(node[str(number)]) for number in numbers]
    return {key: _with_lists(value) for key, value in node.items()}
