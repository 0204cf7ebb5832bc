"""Anthropic's SDK. It no longer takes a temperature."""

import anthropic

from ..script import CAP, KEY, QUESTION, SCHEMA, SYSTEM, THINKING_CAP, TOOL, TOOL_SCHEMA, count_stock
from ..tracing import Tracing

MESSAGES = [{"role": "user", "content": QUESTION}]
PLAIN = {"model": "claude-haiku-4-5", "system": SYSTEM, "max_tokens": CAP}
THINKING = {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}
OPTIONS = {
    "plain": PLAIN,
    "streamed": PLAIN | {"stream": True},
    "structured": PLAIN | {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}},
    "tool-loop": PLAIN | {"tools": [TOOL | {"input_schema": TOOL_SCHEMA}]},
    "reasoning": PLAIN | THINKING | {"model": "claude-sonnet-5-5", "max_tokens": THINKING_CAP},
}


def run(call: str, tracing: Tracing) -> None:
    client = tracing.wrap(anthropic.Anthropic(base_url=tracing.url, api_key=KEY, max_retries=0))
    reply = client.messages.create(messages=[*MESSAGES], **OPTIONS[call])
    if call == "streamed":
        list(reply)
    if call == "tool-loop":
        [use] = reply.content
        client.messages.create(messages=with_result(reply.content, use.id, use.input), **OPTIONS[call])


def with_result(content: list, use_id: str, arguments: dict) -> list[dict]:
    result = {"type": "tool_result", "tool_use_id": use_id, "content": count_stock(**arguments)}
    return [*MESSAGES, {"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
