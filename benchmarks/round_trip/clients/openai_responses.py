"""OpenAI's SDK, with Responses."""

import json
from collections.abc import Callable

import openai

from ..script import CAP, KEY, QUESTION, SCHEMA, SYSTEM, THINKING_CAP, TOOL, TOOL_SCHEMA, count_stock
from ..tracing import Tracing

PLAIN = {"model": "gpt-4.1", "temperature": 0, "max_output_tokens": CAP}
OPTIONS = {
    "plain": PLAIN,
    "streamed": PLAIN | {"stream": True},
    "structured": PLAIN
    | {"text": {"format": {"type": "json_schema", "name": "Stock", "strict": True, "schema": SCHEMA}}},
    "tool-loop": PLAIN | {"tools": [{"type": "function", **TOOL, "parameters": TOOL_SCHEMA, "strict": True}]},
    "reasoning": {
        "model": "gpt-5.5",
        "reasoning": {"effort": "low", "summary": "auto"},
        "max_output_tokens": THINKING_CAP,
    },
}


def run(call: str, tracing: Tracing) -> None:
    client = tracing.wrap(openai.OpenAI(base_url=f"{tracing.url}/v1", api_key=KEY, max_retries=0))
    talk(client.responses.create, call)


def talk(create: Callable, call: str) -> None:
    options = OPTIONS[call] | {"instructions": SYSTEM}
    reply = create(input=QUESTION, **options)
    if call == "streamed":
        list(reply)
    if call == "tool-loop":
        [use] = reply.output
        result = {
            "type": "function_call_output",
            "call_id": use.call_id,
            "output": count_stock(**json.loads(use.arguments)),
        }
        create(input=[{"role": "user", "content": QUESTION}, use, result], **options)
