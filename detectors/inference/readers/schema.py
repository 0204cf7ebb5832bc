"""Making a JSON Schema of an example, a type declaration, or what prose says of a value."""

import re
from typing import Any

from detectors.checks.catalog.json import parse
from detectors.conversation import JsonObject
from detectors.inference.phrases import COMMON, Phrases, one_of
from detectors.inference.text.material import closing_brace
from detectors.inference.text.numbers import NUMBER, value_of

PHRASES = Phrases(__file__, number=NUMBER)
IDENTIFIER = re.compile(r"[^\W\d][\w-]{0,40}")
_TYPE_NAME = one_of(PHRASES.table("types"))
_TOKEN = re.compile(
    r"""[{}]|//[^\n]*|(?<![\w"'])["']?([^\W\d][\w -]{0,40}+)["']?(\??)\s{0,3}:|"(?>[^"\\\n]|\\.){0,300}+\""""
)
_VALUE = re.compile(r"""(?>"[^"\n]{0,200}"|<[^<>\n]{0,200}>|[^,;\n}]){0,200}+""")
_NESTED = re.compile(r"\s{0,40}(\[|Array<)?\s{0,40}(?=\{)")
_FIELD = re.compile(r"^[ \t]{2,8}(\w{1,40}): ?([^\n=]{1,80})(=?)", re.M)
_TYPES = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_OF_A_SCHEMA = {"properties", "required", "title", "description", "definitions", "additionalProperties"}
_DEEPEST = 6


def schema_of(shown: str, prose: str) -> JsonObject:
    """`prose` is the text around the object that is shown, which may say more about each key."""
    value = parse(shown)
    if isinstance(value, dict):
        return value if _is_schema(value) else _like(value, prose, 0) | {"type": "object"}
    if shown.startswith("{"):
        return {"type": "object"} | _declared(shown, prose, 0)
    fields = _FIELD.findall(shown)  # Of a Python class.
    optional = {key for key, kind, default in fields if default or "Optional" in kind}
    return {"type": "object"} | _object({key: described(kind) for key, kind, _ in fields}, optional, prose)


def _is_schema(value: JsonObject) -> bool:
    typed = value.get("type") in ("object", "array") and value.keys() & {"properties", "items"}
    listed = isinstance(value.get("properties"), dict) and value.keys() <= _OF_A_SCHEMA
    return bool(typed or listed or value.keys() & {"$schema", "$defs"})


def _object(properties: JsonObject, optional: set[str], prose: str) -> JsonObject:
    """A sentence about optional keys frees those that it names, or all if it names none."""
    for words in re.split(r"[.。\n]", prose):
        if is_optional(words.lower()):
            optional = optional | ({key for key in properties if key in words} or set(properties))
    noted = {key: described(*notes_on(key, prose)) | own for key, own in properties.items()}
    return {"required": [key for key in properties if key not in optional], "properties": noted}


def _like(example: Any, prose: str, depth: int) -> JsonObject:
    """An example binds keys and types. A string in it may describe a value of any type."""
    if isinstance(example, str):
        schema = described(example) if PHRASES.describes.search(example) else {}
        return {} if "array" in schema.get("type", ()) else schema
    if type(example) not in _TYPES or depth > _DEEPEST:
        return {}
    schema = {"type": [_TYPES[type(example)], "null"]}
    if isinstance(example, dict):
        if all(IDENTIFIER.fullmatch(key) and not key[-1].isdigit() for key in example):
            schema |= _object(
                {key: _like(value, prose, depth + 1) for key, value in example.items()}, set(), prose
            )
    elif isinstance(example, list) and example and all(type(e) is type(example[0]) for e in example):
        schema["items"] = _like(example[0], prose, depth + 1)
        if required := schema["items"].get("required"):
            schema["items"]["required"] = [key for key in required if all(key in e for e in example)]
    return schema


def _declared(shown: str, prose: str, depth: int) -> JsonObject:
    """Something only like JSON: `{"score": <1-5>, note?: string}`."""
    properties, optional, level = {}, set(), 0
    for token in _TOKEN.finditer(shown):
        level += (token[0] == "{") - (token[0] == "}")
        before = shown[max(token.start() - 40, 0) : token.start()].rstrip(" \t")
        if token[1] and level == 1 and before[-1:] in "{,;\n":
            properties[token[1]] = _value(shown, token.end(), prose, depth)
            if token[2] or is_optional(shown[token.end() : token.end() + 200].partition("\n")[0]):
                optional.add(token[1])
    return _object(properties, optional, prose)


def _value(shown: str, start: int, prose: str, depth: int) -> JsonObject:
    if (nested := _NESTED.match(shown, start)) and depth < _DEEPEST:
        end = closing_brace(shown, nested.end())
        inner = _declared(shown[nested.end() : end], prose, depth + 1)
        return {"type": ["array", "null"], "items": inner} if nested[1] or shown[end:][:1] == "[" else inner
    words = written[0].strip() if (written := _VALUE.match(shown, start)) else ""
    value = parse(words)
    return _like(value, prose, depth + 1) if isinstance(value, str | int | float) else described(words)


def is_optional(words: str) -> bool:
    return bool(PHRASES.optional.search(words))


def notes_on(key: str, text: str) -> list[str]:
    """What follows each mention of the key in brackets, after a colon or after "is"."""
    if key not in text:
        return []
    mentions = re.findall(rf"(?<![A-Za-z_]){re.escape(key)}{PHRASES.note.pattern}", text)
    typed = re.findall(rf"{PHRASES.type_first.pattern}{re.escape(key)}(?![A-Za-z_])", text)
    return [*typed, *map("".join, mentions)]


def described(*notes: str) -> JsonObject:
    """The schema that notes such as `number` or `"a" | "b"` stand for. Null is always allowed."""
    schema: JsonObject = {}
    for note in notes:
        words = note.partition("//")[0].strip()
        schema = _limits(PHRASES.lead.sub("", words, count=1).lower()) | _choices(words) | schema
    return schema


def _limits(words: str) -> JsonObject:
    kind = named.lastgroup if (named := _TYPE_NAME.match(words)) else None
    head = re.split("[,，(（]", words)[0]
    schema: JsonObject = {"type": [kind, "null"]} if kind and not PHRASES.union.search(head) else {}
    span, size = PHRASES.range.search(words), PHRASES.size.search(words)
    if (
        span
        and kind != "array"
        and (kind or span.start() <= len("between "))
        and float(span[1]) < float(span[2])
    ):
        schema |= {"minimum": float(span[1]), "maximum": float(span[2])}
    elif size and not size["unit"] and (kind == "array" or size["cap"]):
        bounds = (
            ("maxItems",) if size["cap"] else ("minItems",) if size["floor"] else ("minItems", "maxItems")
        )
        schema |= dict.fromkeys(bounds, value_of(size["size"]))
    elif size and size["cap"] and kind != "array":
        most = value_of(size["size"])
        words_cap = {"pattern": rf"^\s*(?:\S+\s*){{0,{min(most, 200)}}}$"}
        schema |= words_cap if size["unit"] == "words" else {"maxLength": most}
    if PHRASES.a_date.match(words):
        schema["pattern"] = r"^(?:\d{4}-\d\d-\d\d)?$"
    return schema


def _choices(note: str) -> JsonObject:
    found = PHRASES.choices.match(note.lstrip("<(（ :：是为"))
    if not found or COMMON.example.search(note.lower()) or PHRASES.of_a_list.search(note):
        return {}
    options = PHRASES.choice.findall(re.sub(r",? or |或|之一", "|", found["all"]))
    # "City or town" describes a value. It takes a bar, a cue, quotes or a longer list to make a closed set.
    is_closed = found["cue"] or "|" in found["all"] or options[0][0] in "\"'`“" or len(options) > 2
    if not is_closed or any(PHRASES.not_a_choice.fullmatch(option.lower()) for option in options):
        return {}
    values = [option.strip("\"'`“”") for option in options]
    return {"enum": [*values, *(int(value) for value in values if re.fullmatch("[0-9]+", value)), None]}
