"""Replies that must be JSON."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import orjson

from detectors.checks.catalog.schema import validate
from detectors.checks.rule import FormatRule, SomeTexts, quoted
from detectors.checks.unwrap import Unwrapped, fenced_blocks, sole_block, unfenced
from detectors.checks.verdict import Cause, Outcome, all_found, met, missed
from detectors.conversation import JsonObject, Reply

INVALID = object()
_OPENER = re.compile(r"[{\[]")
_TRIES = 4


def parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return INVALID


def embedded_json(text: str) -> Iterator[Unwrapped]:
    if (block := sole_block(text)) is not None:
        yield Cause.FENCED, block
        return
    for block in fenced_blocks(text)[:_TRIES]:
        yield Cause.EXTRA_TEXT if text.lstrip().startswith("```") else Cause.TEXT_BEFORE_JSON, block
    for opener in islice(_OPENER.finditer(text), _TRIES):
        before = text[: opener.start()].strip()
        if before.startswith(("{", '["', "[{")) or before == "[":
            return  # A piece of broken JSON is not the answer.
        end = text.rfind("}" if opener[0] == "{" else "]") + 1
        yield Cause.TEXT_BEFORE_JSON if before else Cause.EXTRA_TEXT, text[opener.start() : end]


def find_json(text: str) -> Any:
    """The JSON in a reply, however it is wrapped."""
    if (value := parse(text)) is not INVALID:
        return value
    return next((v for _, inner in embedded_json(text) if (v := parse(inner)) is not INVALID), INVALID)


@dataclass(frozen=True)
class Json(FormatRule):
    top: Literal["object", "array", "any"] = "any"
    wrapping: Literal["none", "fence", "any", "lines"] = "none"  # What may surround it.

    kind = "json"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        if self.wrapping == "lines":
            rows = reply.text.strip().split("\n")
            objects = sum(isinstance(parse(row), dict) for row in rows)
            return all_found(objects, len(rows), "lines are JSON objects", Cause.INVALID_JSON)
        text = unfenced(reply.text, self.wrapping == "fence")
        value = find_json(text) if self.wrapping == "any" else parse(text)
        if value is INVALID:
            return missed("does not parse as JSON", Cause.INVALID_JSON)
        if not isinstance(value, {"object": dict, "array": list, "any": dict | list}[self.top]):
            return missed("JSON of another type", Cause.WRONG_TYPE, partly=True)
        return met("valid JSON")

    def unwrap(self, text: str) -> Iterator[Unwrapped]:
        return embedded_json(text) if parse(text) is INVALID else iter(())

    def describe(self) -> str:
        if self.wrapping == "lines":
            return "one JSON object a line"
        what = "JSON" if self.top == "any" else f"JSON {self.top}"
        return {"none": f"bare {what}", "fence": f"{what}, fenced or bare", "any": f"holds {what}"}[
            self.wrapping
        ]


class JsonContent(FormatRule):
    """Looks through any wrapping, which is the `json` rule's concern."""

    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        value = find_json(reply.text)
        return missed("no JSON found", Cause.INVALID_JSON) if value is INVALID else self.check_value(value)

    @abstractmethod
    def check_value(self, value: Any) -> Outcome: ...


@dataclass(frozen=True)
class JsonKeys(JsonContent):
    """Prose seldom says how keys nest, so any depth counts. In an array, each object needs them all."""

    keys: SomeTexts
    only: bool = False

    kind = "json_keys"

    def check_value(self, value: Any) -> Outcome:
        wanted = set(self.keys)
        records = value if isinstance(value, list) else [value]
        found = min((_count_keys(record, wanted) for record in records), default=len(wanted))
        flat = [record for record in records if isinstance(record, dict) and wanted <= record.keys()]
        if self.only and found == len(wanted) and (extra := {key for r in flat for key in r} - wanted):
            return missed(f"{len(extra)} keys too many", Cause.EXTRA_KEY, partly=True)
        return all_found(found, len(wanted), "required keys", Cause.MISSING_KEY)

    def describe(self) -> str:
        return f"{'exactly the ' if self.only else ''}keys {quoted(self.keys)}"


def _count_keys(value: Any, wanted: set[str]) -> int:
    found: set[str] = set()
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            found.update(item)
            pending.extend(item.values())
        elif isinstance(item, list):
            pending.extend(item)
    return len(found & wanted)


@dataclass(frozen=True)
class JsonSchema(JsonContent):
    schema: JsonObject

    kind = "json_schema"

    def check_value(self, value: Any) -> Outcome:
        return validate(value, self.schema)

    def describe(self) -> str:
        keys = self.schema.get("properties")
        return f"a JSON shape with {quoted(tuple(keys))}" if isinstance(keys, dict) else "a JSON shape"
