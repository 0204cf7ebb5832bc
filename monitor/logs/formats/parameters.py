"""The parameters of a request that was logged in parts, under the names that chat has for them."""

import re
from typing import Any

from pydantic.alias_generators import to_snake

from detectors.conversation import JsonObject
from monitor.logs.formats.stringified import is_dump, opened, with_numbers
from monitor.providers import chat
from monitor.providers.dicts import present, without
from monitor.providers.safe_json import parse_if_json
from monitor.providers.trimming import KEPT_FIELDS

_RENAMED = {
    "max_output_tokens": "max_tokens",
    "max_new_tokens": "max_tokens",
    "num_output": "max_tokens",
    "stop_sequences": "stop",
}
# Frameworks' facts about the call, which were never sent.
_NOT_SENT = {
    *("_type", "model_name", "streaming", "context_window", "is_chat_model", "is_function_calling_model"),
    *("system_role", "finish_reason", "choice", "default_request_timeout", "use_responses_api", "mode"),
    *("messages", "input", "anthropic_version", "reasoning_summary", "text_format", "max_retries", "timeout"),
    "ls_structured_output_format",
}
_GROUPS = ("extra_body", "model_kwargs", "config")
_TEXTS = ("system", "instructions")  # These may look like JSON and still be text.
_SDK_NAME = re.compile(r"[a-z][\w.-]*")
_KNOWN = {*_RENAMED, *KEPT_FIELDS["openai-chat"], *KEPT_FIELDS["openai-responses"], *KEPT_FIELDS["anthropic"]}
_KNOWN = _KNOWN - {"provider", "route", "models", "documents"} | {"previous_response_id", "conversation"}
# Langfuse's OpenAI wrapper writes these where the caller gave none.
_FILLED_IN = {"temperature": 1, "top_p": 1, "frequency_penalty": 0, "presence_penalty": 0}


def parameters_in(fields: JsonObject, beside_messages: JsonObject) -> JsonObject:
    mixed = _named(opened(fields.get("mixed_parameters")))
    given = {name: value for name, value in mixed.items() if name in _KNOWN} | _named(fields.get("settings"))
    given |= _named(opened(fields.get("parameters"))) | _named(beside_messages)
    if "max_completion_tokens" in given:
        given.pop("max_tokens", None)
    if fields.get("fills_in_defaults") and given.keys() >= _FILLED_IN.keys():
        given = {name: value for name, value in given.items() if _FILLED_IN.get(name) != value}
    if fields.get("traced") and _SDK_NAME.fullmatch(str(given.get("system"))):
        del given["system"]  # OpenTelemetry's word for the provider.
    named = with_numbers({_RENAMED.get(key, key): given[key] for key in given if key not in _NOT_SENT})
    if named.get("max_tokens", 1) < 0:
        del named["max_tokens"]
    return _with_format(_with_effort(named))


def _named(given: Any) -> JsonObject:
    named: JsonObject = {}
    for key, value in given.items() if isinstance(given, dict) else ():
        name = key if key.islower() else to_snake(key)
        value = value if name in _TEXTS else parse_if_json(value)
        if name in _GROUPS and "google" not in (value or ()):
            named |= _named(value)
        elif value not in (None, "", "null", [], {}):
            named[name] = value
    return named


def _with_effort(named: JsonObject) -> JsonObject:
    reasoning = named.get("reasoning")
    if isinstance(reasoning, dict) and "level" in reasoning:  # OpenTelemetry's word.
        return without(named, ("reasoning",)) | {"reasoning_effort": reasoning["level"]}
    return named


def _with_format(named: JsonObject) -> JsonObject:
    """Loggers keep a format as the API takes it, as a bare schema, or as the name of a Python class."""
    if is_dump(named.get("response_schema")) or is_dump(named.get("output_format")):
        return without(named, ("response_schema", "response_mime_type", "output_format"))
    wanted, schema = named.pop("response_format", None), named.pop("structured_output_schema", None)
    if isinstance(wanted, dict) and wanted.get("type") in ("text", "json_object", "json_schema"):
        return named | {"response_format": wanted}
    schema = wanted if isinstance(wanted, dict) else schema
    if not isinstance(schema, dict):
        return named
    if "json_schema" in schema or schema.get("type") in ("text", "json_object"):
        return named | {"response_format": schema}
    if named.keys() & {"output_config", "response_json_schema", "text"}:
        return named
    wanted = chat.schema_format(schema)
    wanted["json_schema"] |= present(strict=_is_strict(schema) or None)
    return named | {"response_format": wanted}


def _is_strict(node: Any) -> bool:
    """The SDKs close every object and require every key when they ask OpenAI to enforce a schema."""
    if isinstance(node, dict) and node.get("type") == "object":
        is_closed = node.get("additionalProperties") is False
        if not is_closed or set(node.get("required", ())) != set(node.get("properties", ())):
            return False
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return all(map(_is_strict, children))
