"""Finding the parts of an exchange in a record: by known_formats.yaml, and by the user's own mapping."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import jmespath
import yaml
from pydantic.alias_generators import to_snake

from detectors.conversation import JsonObject
from monitor.config.formats import MappingConfig
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.safe_json import parse_if_json

KeyPath = tuple[str, ...]
_REQUEST_FIELDS = ("request", "messages", "prompt")


@dataclass(frozen=True, slots=True)
class KnownFormat:
    name: str
    marks: list[list[KeyPath]]
    only: dict[KeyPath, list[str]]
    outer: dict[KeyPath, re.Pattern[str]]
    paths: list[tuple[str, KeyPath]]
    settings: list[tuple[str, KeyPath]]
    always: JsonObject

    def matches(self, record: JsonObject) -> bool:
        return any(mark[0][0] in record and all(_has(record, path) for path in mark) for mark in self.marks)

    def fields(self, record: JsonObject) -> JsonObject:
        for path, wanted in self.only.items():
            if (kind := follow(record, path)) and str(kind).strip().lower() not in wanted:
                raise Unusable("not_llm")
        found = {"format": self.name, **self.always, **_first_of_each(self.paths, record)}
        found["is_outer"] = any(
            pattern.search(str(follow(record, path))) for path, pattern in self.outer.items()
        )
        return found | {"settings": _first_of_each(self.settings, record)} if self.settings else found


def _first_of_each(paths: list[tuple[str, KeyPath]], record: JsonObject) -> JsonObject:
    found: JsonObject = {}
    opened: dict[int, Any] = {}
    for name, path in paths:
        if path[0] in record and found.get(name) in (None, ""):
            value = follow(record[path[0]], path[1:], opened)
            found[name] = None if name in _REQUEST_FIELDS and value in ("{}", {}) else value
    return found


def follow(value: Any, path: KeyPath, opened: dict[int, Any] | None = None) -> Any:
    """Plain paths and not JMESPath, which would cost more than all the rest of reading a record.

    `opened` keeps the JSON that was found in strings, so that several paths parse it once.
    """
    for place, key in enumerate(path):
        if isinstance(value, str):
            opened = {} if opened is None else opened
            if id(value) not in opened:
                opened[id(value)] = parse_if_json(value)
            value = opened[id(value)]
        if isinstance(value, dict):
            if key not in value:
                return value.get(".".join(path[place:]))  # A span's attributes, which were kept flat.
            value = value[key]
        elif isinstance(value, list) and value and key == "0":
            value = value[0]
        else:
            return None
    return value


def _has(record: JsonObject, path: KeyPath) -> bool:
    return path[0] in record and (len(path) == 1 or follow(record, path) is not None)


def _spellings(text: str) -> list[list[KeyPath]]:
    """The paths as they are written, and with each first key as a table's column may have it."""
    paths = [tuple(path.split(".")) for path in text.split()]
    columns = ([(spell(first), *rest) for first, *rest in paths] for spell in (to_snake, str.lower))
    return [paths, *(spelt for spelt in columns if spelt != paths)]


def _named_paths(described: dict[str, str | None]) -> list[tuple[str, KeyPath]]:
    pairs = (
        (name, path)
        for name, text in described.items()
        for each in zip(*_spellings(text or name), strict=True)
        for path in each
    )
    return list(dict.fromkeys(pairs))


@cache
def _known_formats() -> list[KnownFormat]:
    described = yaml.safe_load(files(__package__).joinpath("known_formats.yaml").read_bytes())
    return [
        KnownFormat(
            name=name,
            marks=[mark for text in spec["marks"] for mark in _spellings(text)],
            only={tuple(path.split(".")): values.split() for path, values in spec.get("only", {}).items()},
            outer={tuple(path.split(".")): re.compile(each) for path, each in spec.get("outer", {}).items()},
            paths=_named_paths(spec["fields"]),
            settings=_named_paths(spec.get("settings", {})),
            always=spec.get("always", {}),
        )
        for name, spec in described.items()
    ]


class FieldFinder:
    """The known formats, with the user's mapping laid over them."""

    def __init__(self, mapping: MappingConfig | None) -> None:
        given = mapping.model_dump(exclude_none=True) if mapping else {}
        self._mapped = {field: jmespath.compile(expression) for field, expression in given.items()}
        self._records = self._mapped.pop("records", None)
        self._formats = _known_formats()

    def batch_in(self, record: JsonObject) -> Any:
        return self._records.search(record) if self._records else None

    def _format_of(self, record: JsonObject) -> KnownFormat | None:
        return next((known for known in self._formats if known.matches(record)), None)

    def can_read(self, columns: JsonObject) -> bool:
        """Whether a table with these columns holds prompts."""
        mapped = (path for field, path in self._mapped.items() if field in _REQUEST_FIELDS)
        if any(_first_name(path.parsed) in columns for path in mapped):
            return True
        return self._format_of(columns) is not None

    def time_in(self, row: JsonObject) -> str:
        try:
            return str((self.fields(row, row) or {}).get("time") or "")
        except (Unusable, *MISSHAPEN):
            return ""

    def fields(self, record: JsonObject, as_logged: JsonObject) -> JsonObject | None:
        """The parts of the exchange by name, or None for a format that is not known."""
        known = self._format_of(record)
        if not self._mapped:
            return known.fields(record) if known else None
        opened = {key: parse_if_json(value) for key, value in record.items()}
        mapped = {field: _search(path, as_logged, opened) for field, path in self._mapped.items()}
        found = {field: value for field, value in mapped.items() if value is not None}
        if not found.keys() & _REQUEST_FIELDS:
            return known.fields(record) | found if known else None
        # What the mapping leaves out, such as a plain `id` or `model`, is looked for under its usual names.
        usual = self._formats[-1].fields(record)
        replaced = (*_REQUEST_FIELDS, *mapped)
        kept = {field: value for field, value in usual.items() if field not in replaced}
        reply_optional = not mapped.keys() & {"response", "reply"}
        return kept | found | {"format": "mapped", "reply_optional": reply_optional}


def _search(path: Any, record: JsonObject, opened: JsonObject) -> Any:
    found = path.search(record)
    return path.search(opened) if found is None else found


def _first_name(node: Any) -> Any:
    """The first field that a parsed JMESPath expression reads."""
    if not isinstance(node, dict):
        return None
    names = [node["value"]] if node["type"] == "field" else map(_first_name, node["children"])
    return next(filter(None, names), None)
