"""Finding the parts of an exchange in a record: by known_formats.yaml, and by the user's own mapping."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import jmespath
import yaml

from detectors.conversation import JsonObject
from monitor.config.formats import MappingConfig
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.safe_json import parse_if_json

KeyPath = tuple[str, ...]
_REQUEST_FIELDS = ("request", "messages", "prompt")


@dataclass(frozen=True, slots=True)
class KnownFormat:
    marks: list[list[KeyPath]]
    only: dict[KeyPath, list[str]]
    paths: list[tuple[str, str, KeyPath]]  # A field, its top-level key and the rest of its path.
    settings: list[str]
    always: JsonObject

    def matches(self, record: JsonObject) -> bool:
        return any(mark[0][0] in record and all(_has(record, path) for path in mark) for mark in self.marks)

    def fields(self, record: JsonObject) -> JsonObject:
        for path, wanted in self.only.items():
            if (kind := follow(record, path)) and str(kind).lower() not in wanted:
                raise Unusable("not_llm")
        found = dict(self.always)
        for field, key, rest in self.paths:
            if key in record and found.get(field) in (None, ""):
                found[field] = follow(record[key], rest) if rest else record[key]
        if self.settings:
            found["settings"] = {name: record[name] for name in self.settings if name in record}
        return found


def follow(value: Any, path: KeyPath) -> Any:
    """Plain paths and not JMESPath, which would cost more than all the rest of reading a record."""
    for key in path:
        value = parse_if_json(value)
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and value and key == "0":
            value = value[0]
        else:
            return None
    return value


def _has(record: JsonObject, path: KeyPath) -> bool:
    return path[0] in record and (len(path) == 1 or follow(record, path) is not None)


def _paths(text: str) -> list[KeyPath]:
    return [tuple(path.split(".")) for path in text.split()]


@cache
def _known_formats() -> list[KnownFormat]:
    described = yaml.safe_load(files(__package__).joinpath("known_formats.yaml").read_bytes())
    return [
        KnownFormat(
            marks=list(map(_paths, spec["marks"])),
            only={_paths(path)[0]: values.split() for path, values in spec.get("only", {}).items()},
            paths=[(field, p[0], p[1:]) for field, text in spec["fields"].items() for p in _paths(text)],
            settings=spec.get("settings", []),
            always={"format": name, **spec.get("always", {})},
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
        return (
            kept | found | {"format": "mapped", "reply_optional": not mapped.keys() & {"response", "reply"}}
        )


def _search(path: Any, record: JsonObject, opened: JsonObject) -> Any:
    found = path.search(record)
    return path.search(opened) if found is None else found


def _first_name(node: Any) -> Any:
    """The first field that a parsed JMESPath expression reads."""
    if not isinstance(node, dict):
        return None
    names = [node["value"]] if node["type"] == "field" else map(_first_name, node["children"])
    return next(filter(None, names), None)
