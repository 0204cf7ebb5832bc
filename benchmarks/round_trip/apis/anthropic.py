"""Replies of Anthropic's Messages API."""

from ..script import TOOL, Reply
from .wire import SIGNATURE, TOKENS_IN, TOKENS_OUT, event_stream, new_id, pieces


def whole(reply: Reply, request: dict) -> dict:
    content = []
    if reply.thought:
        content.append({"type": "thinking", "thinking": reply.thought, "signature": SIGNATURE})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    if reply.arguments:
        content.append(
            {"type": "tool_use", "id": new_id("toolu_"), "name": TOOL["name"], "input": reply.arguments}
        )
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": "tool_use" if reply.arguments else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT},
    }


def streamed(reply: Reply, request: dict) -> tuple[str, bytes]:
    message = whole(reply, request)
    deltas = [{"type": "text_delta", "text": text} for text in pieces(reply.text)]
    end = {"stop_reason": "end_turn", "stop_sequence": None}
    return event_stream(
        [
            {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": end, "usage": message["usage"]},
            {"type": "message_stop"},
        ]
    )
