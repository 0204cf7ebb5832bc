"""Replies of OpenAI's Responses API."""

import json
import time

from ..script import TOOL, Reply
from .wire import SIGNATURE, TOKENS_IN, TOKENS_OUT, event_stream, new_id, pieces

# A response repeats these settings of its request, and some tracers read them from there.
DEFAULTS = {
    "instructions": None,
    "max_output_tokens": None,
    "parallel_tool_calls": True,
    "reasoning": {"effort": None, "summary": None},
    "temperature": 1.0,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": 1.0,
}
USAGE = {
    "input_tokens": TOKENS_IN,
    "input_tokens_details": {"cached_tokens": 0},
    "output_tokens": TOKENS_OUT,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": TOKENS_IN + TOKENS_OUT,
}


def whole(reply: Reply, request: dict) -> dict:
    output = []
    if reply.thought:
        summary = [{"type": "summary_text", "text": reply.thought}]
        output.append(
            {"type": "reasoning", "id": new_id("rs_"), "summary": summary, "encrypted_content": SIGNATURE}
        )
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": new_id("msg_"), "role": "assistant", "content": content}
        output.append(message | {"status": "completed"})
    if reply.arguments:
        call = {"call_id": new_id("call_"), "name": TOOL["name"], "arguments": json.dumps(reply.arguments)}
        output.append({"type": "function_call", "id": new_id("fc_"), "status": "completed"} | call)
    return {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "model": request["model"],
        "output": output,
        "usage": USAGE,
    } | {name: request.get(name, default) for name, default in DEFAULTS.items()}


def streamed(reply: Reply, request: dict) -> tuple[str, bytes]:
    response = whole(reply, request)
    [item] = response["output"]
    [part] = item["content"]
    place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    events = [
        ("created", {"response": response | {"status": "in_progress", "output": [], "usage": None}}),
        ("output_item.added", {"output_index": 0, "item": item | {"status": "in_progress", "content": []}}),
        ("content_part.added", place | {"part": part | {"text": ""}}),
        *(("output_text.delta", place | {"delta": text, "logprobs": []}) for text in pieces(reply.text)),
        ("output_text.done", place | {"text": reply.text, "logprobs": []}),
        ("content_part.done", place | {"part": part}),
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": response}),
    ]
    return event_stream(
        {"type": f"response.{name}", "sequence_number": number} | event
        for number, (name, event) in enumerate(events)
    )
