"""The demo's one scripted route: an agent whose tool calls stay well formed while the amounts go wrong."""

import itertools
import re
from collections.abc import Iterator

import orjson

from detectors.conversation import JsonObject

MODEL = "refund-agent"
_ORDERS = 12
_TOOL = {
    "name": "refund",
    "parameters": {
        "type": "object",
        "properties": {"order": {"type": "string"}, "cents": {"type": "integer"}},
        "required": ["order", "cents"],
    },
}


def refund_requests() -> Iterator[JsonObject]:
    for order in range(_ORDERS):
        messages = [
            {"role": "system", "content": "You handle refunds for an online shop."},
            {"role": "user", "content": f"Refund {15 + 7 * order} euros on order A{order}."},
        ]
        yield {"model": MODEL, "messages": messages, "tools": [{"type": "function", "function": _TOOL}]}


class RefundAgent:
    def __init__(self) -> None:
        self.changed = False  # From then on, every other order is refunded a hundred times over.
        self._serials = itertools.count()

    def respond(self, request: JsonObject) -> JsonObject:
        euros, order = map(int, re.findall(r"\d+", request["messages"][-1]["content"]))
        cents = euros * 100 * (100 if self.changed and order % 2 else 1)
        call = {"name": "refund", "arguments": orjson.dumps({"order": f"A{order}", "cents": cents}).decode()}
        message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": call}]}
        return {
            "id": f"refund-{next(self._serials)}",
            "model": MODEL,
            "choices": [{"message": message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 70, "completion_tokens": 20},
        }
