"""What a scenario is made of."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Scenario:
    name: str
    want: str
    request: Callable  # (n) -> chat-completions body, without its model
    reply: (
        Callable  # (n, rng, changed) -> text, or a message with any `reasoning_tokens`, `seconds`, `choices`
    )


def chat(system, user, **parameters):
    turns = [{"role": "system", "content": system}] if system else []
    return {"messages": [*turns, {"role": "user", "content": user}], **parameters}


def tool(name, required, /, **properties):
    schema = {
        "type": "object",
        "properties": {key: {"type": kind} for key, kind in properties.items()},
        "required": required,
    }
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def calls(*pairs):
    made = [
        {
            "id": f"call_{uuid.uuid4().hex[:12]}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for name, arguments in pairs
    ]
    return {"content": None, "tool_calls": made}
