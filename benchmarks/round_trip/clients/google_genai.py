"""Google's Gen AI SDK."""

from google import genai
from google.genai import types

from ..script import (
    CAP,
    KEY,
    QUESTION,
    SCHEMA,
    SYSTEM,
    THINKING_BUDGET,
    THINKING_CAP,
    TOOL,
    TOOL_SCHEMA,
    count_stock,
)
from ..tracing import Tracing

MODEL = "gemini-3.5-flash"
PLAIN = {"system_instruction": SYSTEM, "temperature": 0, "max_output_tokens": CAP}
THINKING = {"thinking_budget": THINKING_BUDGET, "include_thoughts": True}
OPTIONS = {
    "structured": {"response_mime_type": "application/json", "response_json_schema": SCHEMA},
    "tool-loop": {"tools": [{"function_declarations": [TOOL | {"parameters_json_schema": TOOL_SCHEMA}]}]},
    "reasoning": {"thinking_config": THINKING, "max_output_tokens": THINKING_CAP},
}


def run(call: str, tracing: Tracing) -> None:
    client = tracing.wrap(genai.Client(api_key=KEY, http_options={"base_url": tracing.url}))
    options = {"model": MODEL, "config": types.GenerateContentConfig(**PLAIN | OPTIONS.get(call, {}))}
    if call == "streamed":
        list(client.models.generate_content_stream(contents=QUESTION, **options))
        return
    reply = client.models.generate_content(contents=QUESTION, **options)
    if call == "tool-loop":
        [use] = reply.function_calls
        result = types.Part.from_function_response(
            name=use.name, response={"result": count_stock(**use.args)}
        )
        contents = [types.UserContent(QUESTION), reply.candidates[0].content, types.UserContent([result])]
        client.models.generate_content(contents=contents, **options)
