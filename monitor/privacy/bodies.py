"""Walks a wire body of any API, telling the values that the protocol needs from those that people wrote."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from monitor.privacy.failure import RedactionFailed

DEEPEST = 100

_PROTOCOL_KEYS = frozenset(
    """model role type object status id call_id tool_call_id tool_use_id item_id previous_response_id
    system_fingerprint finish_reason stop_reason service_tier tool_choice effort reasoning_effort format
    media_type detail voice signature encrypted_content $schema $ref""".split()
)
_PROTOCOL_NUMBERS = frozenset(["created", "created_at", "completed_at", "seed", "usage", "logit_bias"])
_END_USER_KEYS = frozenset(["user", "user_id", "safety_identifier", "prompt_cache_key"])
_PROSE_KEYS = frozenset(["content", "text", "input", "system", "instructions", "description", "arguments"])
# Below these, the keys are the user's own, and `id` or `name` may hold anything.
_DATA_KEYS = frozenset(
    ["metadata", "input", "arguments", "output", "content", "variables", "default", "examples"]
)
_TOKEN = re.compile(r"[\w.:/+=#$-]*", re.ASCII)


class Use(Enum):
    TEXT = auto()
    END_USER = auto()  # Stands for a person, whatever it looks like.


class Value(NamedTuple):
    text: str
    label: str = ""  # The key that it stands under, which may say what it is.
    use: Use = Use.TEXT


def rewritten(body: Any, rewrite: Callable[[Value], str]) -> Any:
    """A copy of `body` in which `rewrite` has seen every key, string and number that is not the protocol's."""

    def walk(node: Any, label: str, is_data: bool, depth: int) -> Any:
        if depth > DEEPEST:
            raise RedactionFailed("too_deep")
        if isinstance(node, dict):
            return {rewrite(Value(key)): field(node, key, label, is_data, depth) for key in node}
        if isinstance(node, list | tuple):
            return [walk(item, label, is_data, depth + 1) for item in node]
        if isinstance(node, str):
            return rewrite(Value(node, "" if label in _PROSE_KEYS else label))
        if isinstance(node, int | float) and abs(node) >= 100 and float(node).is_integer():
            return type(node)(rewrite(Value(str(int(node)), label)))
        return node

    def field(node: dict[str, Any], key: str, parent: str, is_data: bool, depth: int) -> Any:
        value = node[key]
        if not is_data and _is_protocol(node, key):
            return value
        is_about_the_request = not is_data or parent == "metadata"
        is_participant = key == "name" and node.get("role") == "user"
        if isinstance(value, str) and is_about_the_request and (key in _END_USER_KEYS or is_participant):
            return rewrite(Value(value, use=Use.END_USER))
        # Messages and parts come in lists; an object directly under one of these keys is free-form.
        opens_data = key in _DATA_KEYS and isinstance(value, dict)
        is_vague = key in ("value", "number", "first", "last", "const", "enum", "default", "examples")
        label = (f"{key} {parent}" if key in ("first", "last") else parent) if is_vague else key
        return walk(value, label, is_data or opens_data, depth + 1)

    return walk(body, "", False, 0)


def _is_protocol(node: dict[str, Any], key: str) -> bool:
    value = node[key]
    if key in _PROTOCOL_NUMBERS:
        numbers = value.values() if isinstance(value, dict) else [value]
        return all(isinstance(number, int | float) for number in numbers)
    if not isinstance(value, str) or not _TOKEN.fullmatch(value):
        return False
    if key == "name":
        names_a_tool = node.keys() & {"arguments", "parameters", "input", "input_schema", "schema", "type"}
        return (
            bool(names_a_tool)
            or node.get("role") in ("tool", "function")
            or node.keys() <= {"name", "description"}
        )
    return key in _PROTOCOL_KEYS or (key == "data" and node.get("type") == "redacted_thinking")
