"""Replies of OpenAI's Chat Completions API."""

import json
import time

from ..script import TOOL, Reply
from .wire import TOKENS_IN, TOKENS_OUT, event_stream, new_id, pieces

USAGE = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}


def whole(reply: Reply, request: dict) -> dict:
    message = {"role": "assistant", "content": reply.text or None, "refusal": None}
    if reply.arguments:
        function = {"name": TOOL["name"], "arguments": json.dumps(reply.arguments)}
        message["tool_calls"] = [{"id": new_id("call_"), "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if reply.arguments else "stop"}
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request["model"],
        "choices": [choice],
        "usage": USAGE,
    }


def streamed(reply: Reply, request: dict) -> tuple[str, bytes]:
    chunk = whole(reply, request) | {"object": "chat.completion.chunk", "usage": None}
    deltas = [{"role": "assistant", "content": ""}, *({"content": text} for text in pieces(reply.text)), {}]
    chunks = [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}]}
        for delta in deltas
    ]
    return event_stream([*chunks, chunk | {"choices": [], "usage": USAGE}], end="data: [DONE]\n\n")
