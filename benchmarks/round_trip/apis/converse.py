"""Replies of Amazon Bedrock's Converse API."""

import json
import struct
import zlib

from ..script import TOOL, Reply
from .wire import SIGNATURE, TOKENS_IN, TOKENS_OUT, new_id, pieces

METADATA = {
    "usage": {"inputTokens": TOKENS_IN, "outputTokens": TOKENS_OUT, "totalTokens": TOKENS_IN + TOKENS_OUT},
    "metrics": {"latencyMs": 5},
}


def whole(reply: Reply, request: dict) -> dict:
    content = []
    if reply.thought:
        content.append(
            {"reasoningContent": {"reasoningText": {"text": reply.thought, "signature": SIGNATURE}}}
        )
    if reply.text:
        content.append({"text": reply.text})
    if reply.arguments:
        content.append(
            {"toolUse": {"toolUseId": new_id("tooluse_"), "name": TOOL["name"], "input": reply.arguments}}
        )
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "tool_use" if reply.arguments else "end_turn",
    } | METADATA


def streamed(reply: Reply, request: dict) -> tuple[str, bytes]:
    block = {"contentBlockIndex": 0}
    frames = [
        _frame("messageStart", {"role": "assistant"}),
        *(_frame("contentBlockDelta", block | {"delta": {"text": text}}) for text in pieces(reply.text)),
        _frame("contentBlockStop", block),
        _frame("messageStop", {"stopReason": "end_turn"}),
        _frame("metadata", METADATA),
    ]
    return "application/vnd.amazon.eventstream", b"".join(frames)


def _frame(kind: str, event: dict) -> bytes:
    """One message of AWS's binary event stream: lengths, headers and payload, with two checksums."""
    headers = _header(":message-type", "event") + _header(":event-type", kind)
    payload = json.dumps(event).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    return _with_checksum(_with_checksum(lengths) + headers + payload)


def _header(name: str, value: str) -> bytes:
    string_type = 7
    return bytes([len(name)]) + name.encode() + struct.pack(">BH", string_type, len(value)) + value.encode()


def _with_checksum(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))
