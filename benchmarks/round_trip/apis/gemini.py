"""Replies of Google's generateContent API."""

from ..script import TOOL, Reply
from .wire import SIGNATURE, TOKENS_IN, TOKENS_OUT, event_stream, new_id, pieces


def whole(reply: Reply, request: dict) -> dict:
    parts = []
    if reply.thought:
        parts.append({"text": reply.thought, "thought": True})
    if reply.text:
        parts.append({"text": reply.text})
    if reply.arguments:
        parts.append(
            {"functionCall": {"name": TOOL["name"], "args": reply.arguments}, "thoughtSignature": SIGNATURE}
        )
    return {
        "responseId": new_id(""),
        "modelVersion": request["model"],
        "candidates": [_candidate(parts) | {"finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": TOKENS_IN,
            "candidatesTokenCount": TOKENS_OUT,
            "totalTokenCount": TOKENS_IN + TOKENS_OUT,
        },
    }


def streamed(reply: Reply, request: dict) -> tuple[str, bytes]:
    *texts, last_text = pieces(reply.text)
    last = whole(Reply(last_text), request)
    return event_stream([*(last | {"candidates": [_candidate([{"text": text}])]} for text in texts), last])


def _candidate(parts: list[dict]) -> dict:
    return {"index": 0, "content": {"role": "model", "parts": parts}}
