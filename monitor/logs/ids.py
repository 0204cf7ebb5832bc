"""The ids by which a record, or a person behind it, may be known. Each logger has its own fields for them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from monitor.logs.exchange import Exchange
from monitor.providers.chat import label
from monitor.providers.safe_json import parse_if_json

Kind = Literal["user", "record"]

_OF_WHOM = "(pseudo|external)?(s|ids?|uuid|hash|name|fullname|number)?"
# These are held against the last two keys that lead to a value, without separators and in lower case.
_PERSON = re.compile(
    rf"((user|customer|member|patient|visitor|subscriber|person){_OF_WHOM}"
    r"|email(address)?|distinctid|safetyidentifier)$"
)
_PERSON_OR_PROGRAM = re.compile(rf"((client|account|contact){_OF_WHOM}|externalid|(?<!u)uid|promptcachekey)$")
_RECORD = re.compile(r"(request|record|response|trace|span|correlation|litellmcall)id$")
_PAIR_NAMES = ("key", "name")  # As in {"key": "user_id", "value": "u-1"}.
_TAG = re.compile(r"([\w.-]+) ?[:=] ?(.+)")
# What was said may mention anybody, and a schema only describes ids.
_NOT_READ = re.compile(r"content|parts|tools|tool_calls|response_format|choices|response|reply|outputs?")


class Id(NamedTuple):
    kind: Kind
    text: str


def ids_of(exchange: Exchange) -> set[Id]:
    """All that an erasure may name."""
    return {Id("record" if field is _RECORD else "user", text) for field, text in _found(exchange)}


def people_of(exchange: Exchange) -> set[str]:
    """Only the ids that are meant for a person. A client's id, say, may be the product's own name."""
    return {text for field, text in _found(exchange) if field is _PERSON}


def is_a_persons_key(key: str) -> bool:
    return _field("", key) is _PERSON


def _found(exchange: Exchange) -> Iterator[tuple[re.Pattern[str], str]]:
    own = [exchange.id, exchange.record.get("id"), exchange.answer and exchange.answer.id]
    yield from _walk(
        [{"record_id": own, "user": exchange.end_user}, exchange.record, exchange.request], "", ""
    )
    for twin in exchange.twins:
        yield from _found(twin)


def _walk(value: Any, parent: str, key: str) -> Iterator[tuple[re.Pattern[str], str]]:
    if (field := _field(parent, key)) and (text := label(value)):
        yield field, text
    if isinstance(value := parse_if_json(value), dict):
        if value.get("role", value.get("type")) in ("user", "human"):
            yield from _walk(value.get("name"), "", "user")
        for name in _PAIR_NAMES if "value" in value else ():
            yield from _walk(value["value"], key, label(value.get(name)) or "")
        for name, child in value.items():
            if child is not None and not _NOT_READ.fullmatch(name):
                yield from _walk(child, key, name)
    elif isinstance(value, list):
        for child in value:
            yield from _walk(child, parent, key)
    elif key.endswith("tags") and (tag := _TAG.fullmatch(label(value) or "")):
        yield from _walk(tag[2], "", tag[1])


@lru_cache(maxsize=4096)
def _field(parent: str, key: str) -> re.Pattern[str] | None:
    name = re.sub(r"[\W_]", "", f"{parent}{key}".lower())
    return next((each for each in (_PERSON, _PERSON_OR_PROGRAM, _RECORD) if each.search(name)), None)
