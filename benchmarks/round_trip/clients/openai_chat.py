"""OpenAI's SDK, with Chat Completions."""

import json
from collections.abc import Callable

import openai

from ..script import CAP, KEY, QUESTION, SCHEMA, SYSTEM, THINKING_CAP, TOOL, TOOL_SCHEMA, count_stock
from ..tracing import Tracing

MESSAGES = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
PLAIN = {"model": "gpt-4.1", "temperature": 0, "max_tokens": CAP}
FORMAT = {"type": "json_schema", "json_schema": {"name": "Stock", "strict": True, "schema": SCHEMA}}
OPTIONS = {
    "plain": PLAIN,
    "streamed": PLAIN | {"stream": True, "stream_options": {"include_usage": True}},
    "structured": PLAIN | {"response_format": FORMAT},
    "tool-loop": PLAIN | {"tools": [{"type": "function", "function": TOOL | {"parameters": TOOL_SCHEMA}}]},
    "reasoning": {"model": "gpt-5.5", "reasoning_effort": "low", "max_completion_tokens": THINKING_CAP},
}


def run(call: str, tracing: Tracing, **overrides: object) -> None:
    client = tracing.wrap(openai.OpenAI(base_url=f"{tracing.url}/v1", api_key=KEY, max_retries=0))
    talk(client.chat.completions.create, call, **overrides)


def talk(create: Callable, call: str, **overrides: object) -> None:
    options = OPTIONS[call] | overrides
    reply = create(messages=[*MESSAGES], **options)
    if call == "streamed":
        list(reply)
    if call == "tool-loop":
        message = reply.choices[0].message
        [use] = message.tool_calls
        result = {
            "role": "tool",
            "tool_call_id": use.id,
            "content": count_stock(**json.loads(use.function.arguments)),
        }
        create(messages=[*MESSAGES, message, result], **options)
