"""Turning a JSON example, a schema or a type declaration into a schema."""

import re
from dataclasses import dataclass
from typing import Any

from detectors.checks.catalog.json import parse
from detectors.checks.inference.fields import described, is_optional, notes_on
from detectors.checks.inference.material import closing_brace
from detectors.conversation import JsonObject

IDENTIFIER = re.compile(r"[^\W\d][\w-]{0,40}")
_TOKEN = re.compile(
    r"""[{}]|//[^\n]*|(?<![\w"'])["']?([^\W\d][\w -]{0,40}+)["']?(\??)\s{0,3}:|"(?:[^"\\\n]|\\.){0,300}+\""""
)
_VALUE = re.compile(r"""(?:"[^"\n]{0,200}"|<[^<>\n]{0,200}>|[^,;\n}]){0,200}+""")
_NESTED = re.compile(r"\s{0,40}(\[|Array<)?\s{0,40}(?=\{)")
_FIELD = re.compile(r"^[ \t]{2,8}(\w{1,40}): ?([^\n=]{1,80})(=?)", re.M)
_TYPES = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_DEEPEST = 6


@dataclass(frozen=True, slots=True)
class Example:
    """An object that a prompt shows as output."""

    shown: str
    prose: str  # The text around it, which may say more about each key.

    def schema(self) -> JsonObject:
        value = parse(self.shown)
        if not isinstance(value, dict):
            return self._declared(self.shown, 0)
        typed = value.get("type") in ("object", "array") and value.keys() & {"properties", "items"}
        return value if "$schema" in value or typed else self._like(value, 0) | {"type": "object"}

    def _object(self, properties: JsonObject, optional: set[str]) -> JsonObject:
        """A sentence about optional keys frees those that it names, or all if it names none."""
        loose = [words for words in re.split(r"[.。\n]", self.prose) if is_optional(words.lower())]
        for words in loose:
            optional = optional | ({key for key in properties if key in words} or set(properties))
        noted = {key: described(*notes_on(key, self.prose)) | own for key, own in properties.items()}
        return {"required": [key for key in properties if key not in optional], "properties": noted}

    def _like(self, example: Any, depth: int) -> JsonObject:
        """An example binds keys and types. A string in it may describe a value of any type."""
        if isinstance(example, str):
            return _of_string(example)
        if type(example) not in _TYPES or depth > _DEEPEST:
            return {}
        schema: JsonObject = {"type": [_TYPES[type(example)], "null"]}
        if isinstance(example, dict):
            if all(IDENTIFIER.fullmatch(key) and not key[-1].isdigit() for key in example):
                schema |= self._object({k: self._like(v, depth + 1) for k, v in example.items()}, set())
        elif isinstance(example, list) and example and all(type(e) is type(example[0]) for e in example):
            schema["items"] = self._like(example[0], depth + 1)
            if required := schema["items"].get("required"):
                schema["items"]["required"] = [key for key in required if all(key in e for e in example)]
        return schema

    def _declared(self, shown: str, depth: int) -> JsonObject:
        """Something only like JSON: `{"score": <1-5>, note?: string}`, or a Python class."""
        if not shown.startswith("{"):
            fields = _FIELD.findall(shown)
            optional = {key for key, kind, default in fields if default or "Optional" in kind}
            return {"type": "object"} | self._object({k: described(kind) for k, kind, _ in fields}, optional)
        properties, optional, level = {}, set(), 0
        for token in _TOKEN.finditer(shown):
            level += (token[0] == "{") - (token[0] == "}")
            before = shown[max(token.start() - 40, 0) : token.start()].rstrip(" \t")
            if token[1] and level == 1 and before[-1:] in "{,;\n":
                properties[token[1]] = self._value(shown, token.end(), depth)
                if token[2] or is_optional(shown[token.end() : token.end() + 200].partition("\n")[0]):
                    optional.add(token[1])
        return ({} if depth else {"type": "object"}) | self._object(properties, optional)

    def _value(self, shown: str, start: int, depth: int) -> JsonObject:
        if (nested := _NESTED.match(shown, start)) and depth < _DEEPEST:
            end = closing_brace(shown, nested.end())
            inner = self._declared(shown[nested.end() : end], depth + 1)
            return (
                {"type": ["array", "null"], "items": inner} if nested[1] or shown[end:][:1] == "[" else inner
            )
        written = _VALUE.match(shown, start)
        words = written[0].strip() if written else ""
        value = parse(words)
        return self._like(value, depth + 1) if isinstance(value, str | int | float) else described(words)


def _of_string(example: str) -> JsonObject:
    """ "low|high" and "<integer>" describe a value. "Milk, eggs, tea" and "List the risks" are one."""
    describes = re.search(r"^<|[|/]| or |或|^\w+$|one of|YYYY|^(?:string|number|integer|float|bool)", example)
    schema = described(example) if describes else {}
    return {} if "array" in schema.get("type", ()) else schema
