"""Turning a JSON example, a schema or a type declaration into rules."""

import re
from typing import Any

from detectors.checks.catalog.json import JsonSchema, parse
from detectors.conversation import JsonObject

IDENTIFIER = re.compile(r"[^\W\d][\w-]{0,40}")
_TOKEN = re.compile(
    r"""[{}]|//[^\n]*|(?<![\w"'])["']?([^\W\d][\w -]{0,40}+)["']?(\??)\s{0,3}:|"(?:[^"\\\n]|\\.){0,300}+\""""
)
_VALUE = re.compile(r"[^,;\n}]{0,200}")
_FIELD = re.compile(r"^[ \t]{2,8}(\w{1,40}): ?([^\n=]{1,80})(=?)", re.M)
_TYPES = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_TYPE_NAMES = {
    "array": r"(?:array|list|数组|列表)|\[|\w+\[\]",
    "boolean": r"bool|true ?(?:/|\||or) ?false|布尔",
    "number": r"(?:number|int|integer|float|numeric|decimal)\b|数字|整数|数值|浮点",
    "string": r"(?:string|str)\b|字符串",
}
_CHOICES = re.compile(r"""["']?[\w-]+["']?(?: ?\| ?["']?[\w-]+["']?)+""")
_DEEPEST = 6


def type_named(description: str) -> JsonObject:
    """The schema that words such as `number` or `"a" | "b"` stand for. Null is always allowed."""
    words = re.sub(r"^[ <(:]*(?:an? )?", "", description.partition("//")[0]).strip(" >)")
    if _CHOICES.fullmatch(words) and not re.search(
        r"\b(?:str|string|null|none|number|int|true)\b", words, re.I
    ):
        return {"enum": [*(_as_value(option) for option in words.split("|")), None]}
    named = [name for name, spelling in _TYPE_NAMES.items() if re.match(spelling, words.lower())]
    is_union = re.search(r"(?:\|| or ) ?(?!null|none|false)\w", words.lower().replace("| ", "|"))
    return {"type": [named[0], "null"]} if named and not is_union else {}


def _as_value(option: str) -> str | int:
    return int(option) if option.strip().isdecimal() and len(option) < 9 else option.strip(" \"'")


def schema_of(shown: str, *, in_array: bool, optional: bool, closed: bool) -> JsonSchema | None:
    value = parse(shown)
    if isinstance(value, dict) and _is_schema(value):
        return JsonSchema(value)
    schema = _like(value, optional) if isinstance(value, dict) else _declared(shown, optional)
    if not schema.get("properties"):
        return None
    if closed:
        schema["additionalProperties"] = False
    return JsonSchema({"type": "array", "items": schema} if in_array else schema)


def _is_schema(value: JsonObject) -> bool:
    typed = value.get("type") in ("object", "array") and value.keys() & {"properties", "items"}
    return bool("$schema" in value or typed)


def _like(example: Any, optional: bool, depth: int = 0) -> JsonObject:
    """An example binds keys and types. A string in it may describe a value of any type."""
    if isinstance(example, str):
        return type_named(example) if "|" in example else {}
    if type(example) not in _TYPES or depth > _DEEPEST:
        return {}
    schema: JsonObject = {"type": [_TYPES[type(example)], "null"] if depth else "object"}
    if isinstance(example, dict) and all(
        IDENTIFIER.fullmatch(key) and not key[-1].isdigit() for key in example
    ):
        schema["required"] = [] if optional else list(example)
        schema["properties"] = {key: _like(value, optional, depth + 1) for key, value in example.items()}
    elif isinstance(example, list) and example and all(type(item) is type(example[0]) for item in example):
        varied = isinstance(example[0], dict) and any(item.keys() != example[0].keys() for item in example)
        schema["items"] = _like(example[0], optional or varied, depth + 1)
    return schema


def _declared(shown: str, optional: bool) -> JsonObject:
    """The outer keys of something only like JSON: `{"score": <1-5>, note?: string}`, or a Python class."""
    fields = _braced_fields(shown) if shown.startswith("{") else _FIELD.findall(shown)
    required = [key for key, kind, default in fields if not (default or optional or "Optional" in kind)]
    properties = {key: type_named(kind) for key, kind, _ in fields}
    return {"type": "object", "required": required, "properties": properties}


def _braced_fields(shown: str) -> list[tuple[str, str, str]]:
    fields, depth = [], 0
    for token in _TOKEN.finditer(shown):
        depth += (token[0] == "{") - (token[0] == "}")
        opens_entry = shown[: token.start()].rstrip(" ")[-1:] in "{,;\n"
        if token[1] and depth == 1 and opens_entry and (value := _VALUE.match(shown, token.end())):
            fields.append((token[1], value[0], token[2]))
    return fields
