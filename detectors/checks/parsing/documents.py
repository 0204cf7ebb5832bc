"""JSON and YAML, whether it is the reply, a tool's arguments, or stands in text."""

import ast
import re
from typing import Any, NamedTuple

import orjson
import yaml

from detectors.checks.parsing.code import query_tokens
from detectors.checks.parsing.parts import ParsedReply, any_of

_DEEPEST = 8
_MOST_ENTRIES = 50  # Of one list or object.
_SENTENCE = 40  # Characters from which a string helps to tell the language.
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}
_LONGEST_LITERAL = 20_000
_PYTHON_OPENER = re.compile(r"[\[{\s]{1,20}'")
_OPENER = re.compile(r'\{\s*"|\[\s*[{"]')
_YAML_OPENER = re.compile(r"(?:---\n)?(?:- |[\w-]{1,40}:\s)")
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_ANSWER_KEY = re.compile(rf"(?i){any_of('answer_keys')}s?$")
# A value that does not fit its tag may raise any of these.
_BAD_YAML = (yaml.YAMLError, ValueError, TypeError, LookupError, ArithmeticError, AttributeError)
_MOST_OPEN = 40  # Collections within each other.
_OWNER_SPACES = 2


class Embedded(NamedTuple):
    document: Any
    rest: str


def as_document(text: str) -> Any:
    """An object or a list, else None."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        document = orjson.loads(text)
        orjson.dumps(document)  # It refuses nesting so deep that it could overflow the stack.
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return None
    return document


def as_python_literal(text: str) -> Any:
    """An object or a list with its strings in single quotes, else None."""
    if not _PYTHON_OPENER.match(text) or len(text) > _LONGEST_LITERAL:
        return None
    try:
        return as_document(orjson.dumps(ast.literal_eval(text)).decode())
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None


def as_yaml(text: str) -> Any:
    """An object or a list, else None."""
    if len(text) > _LONGEST_LITERAL or not _YAML_OPENER.match(text := text.strip()):
        return None
    try:
        depth = 0
        for event in yaml.parse(text, _YAML_LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MOST_OPEN or isinstance(event, yaml.AliasEvent):  # Either could exhaust the process.
                return None
        document = yaml.load(text, _YAML_LOADER)
        return as_document(orjson.dumps(document, option=orjson.OPT_NON_STR_KEYS).decode())
    except _BAD_YAML:
        return None


def wrapped_text(document: Any) -> str:
    """What an object has to say in words, under keys such as `answer` or `summary`."""
    said = (v for key, v in document.items() if _ANSWER_KEY.search(key)) if isinstance(document, dict) else ()
    texts = (text for value in said for text in (value if isinstance(value, list) else [value]))
    return "\n".join(text for text in texts if isinstance(text, str)).strip()


def embedded_document(text: str) -> Embedded | None:
    if opener := _OPENER.search(text):
        end = text.rfind("}" if opener[0][0] == "{" else "]") + 1
        if (document := as_document(text[opener.start() : end])) is not None:
            return Embedded(document, f"{text[: opener.start()]}{{}}{text[end:]}")
    return None


def read_document(parsed: ParsedReply, document: Any, path: str = "") -> list[str]:
    """Adds each path with its type and value. Returns the strings that are long enough to be prose."""
    sentences: list[str] = []

    def walk(value: Any, path: str, depth: int) -> None:
        name = path or "the reply"
        kind = "null" if value is None else "empty" if value in ("", [], {}) else _TYPES[type(value)]
        parsed.mark("type", f"{name}: {kind}")
        if depth > _DEEPEST:
            return
        if isinstance(value, dict):
            if path.endswith("[]") or (path and not depth):  # One of a list's objects, or of several calls.
                _add_row(parsed, value)
            for key, inner in list(value.items())[:_MOST_ENTRIES]:
                parsed.mark("key", inner_path := f"{path}.{key}".removeprefix("."))
                walk(inner, inner_path, depth + 1)
        elif isinstance(value, list):
            _count_entries(parsed, value, name)
            for inner in value[:_MOST_ENTRIES]:
                walk(inner, f"{path}[]", depth + 1)
        elif isinstance(value, str) and (tokens := query_tokens(value)):
            parsed.add_value(name, tokens)
        elif isinstance(value, str):
            parsed.add_value(name, value.removesuffix(".") if " " in value else value)
        else:
            parsed.add_value(name, orjson.dumps(value).decode())
        if isinstance(value, str) and len(value) >= _SENTENCE:
            sentences.append(value)

    walk(document, path, 0)
    return sentences


def _count_entries(parsed: ParsedReply, entries: list[Any], name: str) -> None:
    """How many items an order has is an answer. How many ideas are offered is at most a habit."""
    is_text = all(isinstance(entry, str) for entry in entries)
    if is_text:
        parsed.mark("entries", f"{name}: {len(entries)}")
    if is_text and len(entries) > 1:
        parsed.mark("entries", f"{name}: several")
    if not (is_text and entries):
        parsed.add_value(f"{name}[#]", str(len(entries)))


def _add_row(parsed: ParsedReply, row: dict[str, Any]) -> None:
    """Its first short string, by the order of the alphabet for keys, owns the rest."""
    leaves = [row[key] for key in sorted(row) if isinstance(row[key], str | int | float)]
    if owner := next((x for x in leaves if isinstance(x, str) and x.count(" ") <= _OWNER_SPACES), None):
        parsed.rows.append((owner, " ".join(str(leaf) for leaf in leaves if leaf is not owner)))
