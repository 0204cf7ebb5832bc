"""Values that a logger turned into text: bodies as JSON or Python's repr, and numbers."""

import ast
import json
import re
import unicodedata
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import parse, parse_if_json

ANY_STRUCTURE = re.compile(r"""\s*(\[\s*)?\{\s*["']""")
_DUMP = re.compile(
    r"""\[?[A-Z]\w+\(\w+=.*\)\]?|(role|content|messages)=['"<\[].* \w+=.*|<[\w.]+ (object|.*<class ').*>""",
    re.DOTALL,
)
_FRACTIONS = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
_COUNTS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "top_k", "seed")
_NUMBERS = frozenset((*_FRACTIONS, *_COUNTS))


def opened(value: Any, structure: re.Pattern[str] = ANY_STRUCTURE) -> Any:
    """The value that a string holds. One that starts like `structure` and will not open was cut."""
    result = parse_if_json(value)
    if not isinstance(result, str) or not structure.match(result):
        return result
    try:
        return parse(json.dumps(ast.literal_eval(result)))
    except (SyntaxError, ValueError, TypeError, MemoryError):
        raise Unusable("truncated") from None


def is_dump(value: Any) -> bool:
    """Whether it is what Python prints for an object, or for the fields of one."""
    return isinstance(value, str) and (value.startswith("<class '") or _DUMP.fullmatch(value) is not None)


def with_numbers(body: JsonObject) -> JsonObject:
    """Spreadsheets and some exports hold parameters as text. One that is no number is left out."""
    mistyped = {name for name in _NUMBERS & body.keys() if not _is_number(name, body[name])}
    if not mistyped:
        return body
    typed = {name: _number(name, str(value)) if name in mistyped else value for name, value in body.items()}
    return {name: value for name, value in typed.items() if value is not None}


def _is_number(name: str, value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, float) and name in _FRACTIONS)


def _number(name: str, text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).strip()
    if name in _COUNTS:
        text = re.sub(r"(?<=\d)[,.\s'](?=\d{3}(?![\deE]))", "", text)  # Thousands.
    text = text.replace(",", ".")
    if not re.fullmatch(r"[-+]?([0-9]{1,12}\.?|[0-9]{0,12}\.[0-9]+)([eE][-+]?0?[0-5])?", text):
        return None
    return int(float(text)) if name in _COUNTS else float(text)
