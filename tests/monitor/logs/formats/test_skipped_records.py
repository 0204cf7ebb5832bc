import json

import pytest

from monitor.logs.exchange import Skip
from tests.support.record_builders import HI, NATIVE, REQUEST, asking, langfuse, read, said, span

HALF = {"choices": [{"delta": {"content": "Half"}}]}


def tokens(written):
    return {"prompt_tokens": 9, "completion_tokens": written}


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (None, "empty"),
        (b'{"request": "\xff"}', "not_utf8"),
        (b'{"a": "' + b"x" * 1_000_000 + b'"}', "too_large"),
        (b'{"a":' * 50_000, "too_deep"),
        (b'{"a":' * 200 + b"1" + b"}" * 200, "too_deep"),
        (json.dumps(NATIVE).encode()[:-40], "truncated"),
        ({"request": {"messages": [{"role": "user", "content": "Hi"}, 7]}}, "malformed"),
        ({"request": "GET / HTTP/1.1", "response": "200"}, "not_llm"),
        ({"request": {"model": "text-embedding-3-small", "input": "Hi"}}, "not_llm"),
        ({"request": REQUEST, "response": {"renamed": "Hello"}}, "no_content"),
        (
            {
                "request": REQUEST,
                "response": {"choices": [{"message": {"x": "Hi"}, "finish_reason": "stop"}]},
            },
            "no_content",
        ),
        ({"request": REQUEST, "response": said(None, finish=None)}, "no_content"),
        ({"request": REQUEST, "response": '{"id": "abc", "choi'}, "truncated"),
        ({"request": REQUEST, "response": {"error": {"message": "Slow down"}}}, "error"),
        ({**NATIVE, "status": 503}, "error"),
        ({**NATIVE, "cache_hit": True}, "cache_hit"),
        ({**NATIVE, "headers": {"user-agent": "driftpanel-replay"}}, "own_replay"),
        (asking("The start ... (litellm_truncated skipped 900 chars) ... the end"), "truncated"),
        (asking("The start [TRUNCATED 900 characters] the end"), "truncated"),
        (asking("[REDACTED]"), "redacted"),
        (span({"gen_ai.prompt.0.content": "a", "gen_ai.prompt.2.content": "c"}), "truncated"),
        (
            span({"gen_ai.input.messages": '[{"role": "user", "par', "gen_ai.completion": "Hello"}),
            "truncated",
        ),
        (span({"gen_ai.prompt": "Hi", "gen_ai.completion": "Hello"}, status={"code": 2}), "error"),
        (span({"gen_ai.operation.name": "execute_tool"}), "not_llm"),
        (span({"gen_ai.prompt": "Hi", "gen_ai.completion": "Hello"}, droppedAttributesCount=3), "truncated"),
        (
            span(
                {
                    "gen_ai.system_instructions": '[{"type": "text", "con',
                    "gen_ai.prompt": "Hi",
                    "gen_ai.completion": "Hello",
                }
            ),
            "truncated",
        ),
        (
            {
                "request": REQUEST,
                "response": [{"choices": [{"delta": {"x": "Hi"}, "finish_reason": "stop"}]}],
            },
            "no_content",
        ),
        (
            {"call_type": "completion", "messages": HI, "response": {"text": "redacted-by-litellm"}},
            "redacted",
        ),
        (
            {"request": REQUEST, "response": said(None, usage={"prompt_tokens": 9, "completion_tokens": 9})},
            "no_content",
        ),
        ({"request": REQUEST, "response": said(None, finish="tool_calls")}, "no_content"),
        ({"request": REQUEST, "response": {"type": "message", "content": [{"x": "Hi"}]}}, "no_content"),
        (
            {"request": REQUEST, "response": {"candidates": [{"content": {"parts": [{"x": "Hi"}]}}]}},
            "no_content",
        ),
        ({"request": REQUEST, "response": {"output": {"message": {"content": [{"x": "Hi"}]}}}}, "no_content"),
        ({"request": REQUEST, "response": {"choices": []}}, "no_content"),
        ({"request": REQUEST, "response": {"choices": [], "usage": tokens(90)}}, "no_content"),
        ({"request": REQUEST, "response": [HALF]}, "truncated"),
        (langfuse(None), "no_content"),
        ({**NATIVE, "time": "02/03/2026 09:00"}, "ambiguous_date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_record_that_cannot_be_trusted_is_skipped_with_its_reason(record, reason):
    assert read(record) == Skip(reason)


@pytest.mark.parametrize(
    ("response", "text", "finish"),
    [
        ({"choices": [], "usage": tokens(0)}, "", "stop"),
        ([HALF, {"choices": [], "usage": tokens(1)}], "Half", "missing"),
        (f"data: {json.dumps(HALF)}\n\ndata: [DONE]\n\n", "Half", "missing"),
    ],
)
def test_a_fault_of_the_server_is_kept_as_a_reply(response, text, finish):
    exchange = read({"request": REQUEST, "response": response})
    reply = exchange.answer.reply
    assert (reply.text, reply.finish, reply.prompt) == (text, finish, exchange.prompt)


@pytest.mark.parametrize(
    "text", ["Why is my log truncated?", "Mail [REDACTED] today", "What is driftpanel-replay?"]
)
def test_a_prompt_that_only_mentions_a_marker_is_kept(text):
    assert read(asking(text)).prompt.text == text
