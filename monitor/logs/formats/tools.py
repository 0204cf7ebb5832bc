"""Tools, and the choice among them, as loggers write them."""

from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.apis import openai_responses
from monitor.providers.apis.gemini_spelling import json_schema
from monitor.providers.dicts import first_of
from monitor.providers.safe_json import parse_if_json

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")
_CHOICES = {"any": "required", "required": "required", "none": "none", "auto": "auto"}


def unwrapped(given: list[Any]) -> Iterator[JsonObject]:
    """Each tool on its own, out of its logger's wrapping."""
    for each in map(parse_if_json, given):
        is_wrapped = isinstance(each, dict) and "tool" in each
        tool = parse_if_json(each["tool"]["json_schema"]) if is_wrapped else each
        if not isinstance(tool, dict):
            continue  # An object's dump.
        declared = tool.get("function_declarations") or tool.get("functionDeclarations")
        yield from declared or [tool.get("toolSpec", tool)]


def chat_tools(tools: list[JsonObject]) -> Iterator[JsonObject]:
    """One that is no function stays as it is, so that the replay can tell that it lacks it."""
    for tool in tools:
        function = tool.get("function", tool)
        if "name" in function and tool.get("type") in (None, "function"):
            yield chat.function_tool(function, _schema(function))
        else:
            yield from list(openai_responses.functions_in([tool]) if "name" in tool else ()) or [tool]


def _schema(function: JsonObject) -> Any:
    schema = parse_if_json(first_of(function, _SCHEMA_KEYS))
    if not isinstance(schema, dict):
        return None
    schema = schema.get("json", schema)
    return json_schema(schema) if schema.get("type") == "OBJECT" else schema


def chat_choice(given: Any) -> Any:
    if isinstance(given, str):
        return _CHOICES.get(given) or chat.forced_choice(given)  # LangChain takes a bare name.
    if not isinstance(given, dict):
        return "required" if given is True else None
    if name := given.get("toolName") or chat.forced_name(given.get("tool", given)):
        return chat.forced_choice(name)
    return _CHOICES.get(given.get("type") or given.get("mode") or next(iter(given), ""))
