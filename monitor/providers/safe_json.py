"""JSON from outside, made safe to walk and to store."""

import json
import re
from typing import Any

import orjson

from monitor.providers.answer import Unusable

MAX_DEPTH = 100

# An escaped backslash or a whole surrogate pair is kept; a lone surrogate is replaced and NUL removed.
_ESCAPES = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|(\\ud[89a-f]\w\w)|\\u0000", re.IGNORECASE)


def parse(text: bytes | str) -> Any:
    """The value in `text`, with no NUL, lone surrogate or NaN in it. Raises `Unusable`."""
    raw = text.encode() if isinstance(text, str) else text
    try:
        value = orjson.loads(_cleaned(raw) if b"\\u0000" in raw else raw)
    except orjson.JSONDecodeError:
        value = _parse_as_python_writes(_cleaned(raw))
    if raw.count(b"{") + raw.count(b"[") > MAX_DEPTH and _too_deep(value):
        raise Unusable("too_deep")
    return value


def parse_if_json(value: Any) -> Any:
    """The object or array that a string holds; anything else as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return parse(value)
        except Unusable:
            return value
    return value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cleaned(raw: bytes) -> bytes:
    return _ESCAPES.sub(lambda escape: escape[1] or (b"\\ufffd" if escape[2] else b""), raw)


def _parse_as_python_writes(raw: bytes) -> Any:
    try:
        return orjson.loads(orjson.dumps(json.loads(raw.decode("utf-8-sig"))))  # NaN becomes null.
    except UnicodeDecodeError:
        raise Unusable("not_utf8") from None
    except RecursionError:
        raise Unusable("too_deep") from None
    except json.JSONDecodeError as error:
        ran_out = error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()) - 5
        raise Unusable("truncated" if ran_out else "malformed") from None
    except (ValueError, TypeError):
        raise Unusable("malformed") from None


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        children = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
        if not level:
            return False
    return True
