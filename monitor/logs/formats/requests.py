"""The request, from whichever of its parts a record holds."""

import re
from typing import Any

from pydantic.alias_generators import to_snake

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.logs.formats.messages import (
    PARTS_START,
    are_parts,
    chat_messages,
    chat_tools,
    is_message,
    is_message_list,
    parts_in,
)
from monitor.logs.formats.stringified import opened, with_numbers
from monitor.providers import apis, chat
from monitor.providers.answer import Unusable
from monitor.providers.apis import Api, openai_chat, openai_responses
from monitor.providers.safe_json import as_text, parse_if_json

_MESSAGES = re.compile(
    r"""\s*(\[\s*)?\{\s*["'](role|messages?|model|parts|contents?|type|tools|system\w*)["']"""
)
_WEB_REQUEST = re.compile(r"([A-Z]+ )?(/|https?://)\S*( HTTP/\S+)?")
_RESPONSES_ITEMS = ("function_call", "function_call_output", "reasoning", "item_reference")
_RESPONSES_KEYS = ("instructions", "max_output_tokens", "text", "previous_response_id", "conversation")


def request_in(fields: JsonObject, answered_in: Api | None) -> tuple[ApiName, JsonObject, JsonObject]:
    """The request's API, its body in that API, and its body in chat form."""
    body = opened(fields.get("request"))
    api = apis.of_request(body, answered_in) if isinstance(body, dict) else None
    if api is None:
        if body and not _may_be_a_prompt(body, fields):
            raise Unusable("no_content" if fields.get("model") else "not_llm")
        body = _from_parts(fields.get("messages") or body, fields)
        api = apis.of_request(body) or openai_chat
    body = with_numbers(body)
    if api is openai_chat:
        body = body | {"messages": chat_messages(opened(body["messages"]) or [])}
    in_chat_form = api.request_to_chat(body)
    name = apis.NAMES.get(api)
    return name or "openai-chat", body if name else in_chat_form, in_chat_form


def _may_be_a_prompt(request: Any, fields: JsonObject) -> bool:
    """Web servers log a `request` too."""
    if isinstance(request, str):
        return bool(fields.get("model") or fields.get("response")) and not _WEB_REQUEST.fullmatch(request)
    return isinstance(request, list)


def _from_parts(messages: Any, fields: JsonObject) -> JsonObject:
    if not (given := messages or fields.get("prompt")):
        raise Unusable("no_content")
    # A prompt may itself be JSON of any kind, or half of it.
    content = opened(given, _MESSAGES) if messages else parse_if_json(given)
    body = _parameters(fields)
    if isinstance(content, dict) and (
        is_message_list(content.get("messages")) or (messages and _is_body(content))
    ):
        body |= content
    elif isinstance(content, list) and any(_is_responses_item(item) for item in content):
        body["input"] = content
    elif is_message_list(content, loosely=content is given):
        body["messages"] = content
    else:
        body["messages"] = [content if is_message(content) else as_text(given)]
    return _as_chat(body, fields) if "messages" in body else body


def _is_body(content: JsonObject) -> bool:
    return "messages" in content or "contents" in content or {"input", "model"} <= content.keys()


def _is_responses_item(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in _RESPONSES_ITEMS


def _parameters(fields: JsonObject) -> JsonObject:
    given = opened(fields.get("parameters"))
    merged = (given if isinstance(given, dict) else {}) | fields.get("settings", {})
    merged |= merged.pop("extra_body", None) or {}
    named = {name if name.islower() else to_snake(name): value for name, value in merged.items()}
    texts = ("system", "instructions")  # These may look like JSON and still be text.
    return {
        name: value if name in texts else parse_if_json(value)
        for name, value in named.items()
        if value not in (None, "") and name not in ("messages", "input")
    }


def _as_chat(body: JsonObject, fields: JsonObject) -> JsonObject:
    """Gateways and tracing libraries mix the providers' forms, so all of it becomes chat."""
    system = body.pop("system", None) or body.get("instructions") or fields.get("system")
    messages = chat_messages(opened(body["messages"]))
    if system and not (messages and messages[0]["role"] == "system"):
        parts = opened(system, PARTS_START)
        text = chat.text_of(list(parts_in(parts if are_parts(parts) else system)))
        messages.insert(0, {"role": "system", "content": text})
    if chat.picked(body, _RESPONSES_KEYS):
        translated = openai_responses.request_to_chat(chat.picked(body, (*_RESPONSES_KEYS, "reasoning")))
        body = chat.without(body, (*_RESPONSES_KEYS, "reasoning")) | translated
    if fields.get("output_type") == "json":
        body.setdefault("response_format", {"type": "json_object"})
    tools = chat_tools(opened(body.pop("tools", None) or fields.get("tools")) or [])
    stop = body.pop("stop_sequences", None)
    body.pop("anthropic_version", None)
    return body | chat.present(messages=messages, tools=tools or None, stop=stop)
