"""The request and the response, from whichever of their parts a record holds."""

import ast
import json
import re
from typing import Any

from detectors.conversation import JsonObject
from monitor.logs.formats.messages import calls_in, chat_messages, chat_tools, is_message, parts_in
from monitor.wire import chat, shapes
from monitor.wire.answer import ApiName, Unusable
from monitor.wire.jsontext import as_text, parse, parse_if_json
from monitor.wire.shapes import Shape

_STRUCTURE = re.compile(
    r"""\s*(\[\s*)?\{\s*["'](role|messages?|model|parts|contents?|type|tools|system\w*|choices|candidates)["']"""
)
_BODY = re.compile(
    r"""\s*(\[\s*)?\{\s*["'](role["']: ?["']assistant|id["']: ?["'](chatcmpl|msg_|resp_)|choices)"""
)
_NUMBERS = ("temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty")
_COUNTS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "seed")
_ITEMS = ("function_call", "function_call_output", "reasoning", "item_reference")


def opened(value: Any, structure: re.Pattern[str] = _STRUCTURE) -> Any:
    """Open a body logged as JSON or as Python's repr. One that will not open was cut."""
    result = parse_if_json(value)
    if not isinstance(result, str) or not structure.match(result):
        return result
    try:
        return parse(json.dumps(ast.literal_eval(result)))
    except (SyntaxError, ValueError, TypeError, MemoryError):
        raise Unusable("truncated") from None


def request_in(fields: JsonObject, answered_in: Shape | None) -> tuple[ApiName, JsonObject, JsonObject]:
    """The request's API, its body in that API, and its body in chat form."""
    body = opened(fields.get("request"))
    shape = shapes.request_shape(body, answered_in) if isinstance(body, dict) else None
    if shape is None:
        if fields["format"] == "native" and not isinstance(body, list):
            body = _prompt_beside_a_reply(body, fields)
        body = _from_parts(body, fields)
        shape = shapes.request_shape(body, None)
    if shape is None:
        raise Unusable("no_content")
    if shape is shapes.CHAT:
        body = body | {"messages": chat_messages(opened(body["messages"]) or [])}
    in_chat_form = shape.request_to_chat(body)
    return (shape.api, body, in_chat_form) if shape.api else ("openai-chat", in_chat_form, in_chat_form)


def _prompt_beside_a_reply(request: Any, fields: JsonObject) -> Any:
    """Web servers log a `request` too, so plain text counts only in a record that names a model."""
    if isinstance(request, str) and fields.get("model"):
        return request
    raise Unusable("no_content" if fields.get("model") else "not_llm")


def _from_parts(request: Any, fields: JsonObject) -> JsonObject:
    given = fields.get("messages") or request or fields.get("prompt")
    if not given:
        raise Unusable("no_content")
    plain = given is fields.get("prompt")  # A prompt may be JSON of any kind, or half of it.
    content, body = parse_if_json(given) if plain else opened(given), _parameters(fields)
    if isinstance(content, dict) and content.keys() & (
        {"messages"} if plain else {"messages", "contents", "input"}
    ):
        body |= content
    elif isinstance(content, list) and any(isinstance(m, dict) and m.get("type") in _ITEMS for m in content):
        body["input"] = content
    elif isinstance(content, list) and (any(map(is_message, content)) or _is_indexed(content, given)):
        body["messages"] = content
    else:
        body["messages"] = [content if is_message(content) else as_text(given)]
    return _with_system_and_tools(body, fields) if "messages" in body else body


def _is_indexed(content: list[Any], given: Any) -> bool:
    return content is given and all(isinstance(m, dict) and m.keys() & {"role", "content"} for m in content)


def _with_system_and_tools(body: JsonObject, fields: JsonObject) -> JsonObject:
    """Tracing libraries mix the providers' forms, so all of it becomes chat."""
    system, messages = body.pop("system", None) or fields.get("system"), chat_messages(body["messages"])
    if system and not (messages and messages[0]["role"] == "system"):
        parts = parse_if_json(system)
        is_parts = isinstance(parts, list) and all(
            isinstance(part, dict) and "type" in part for part in parts
        )
        text = chat.text_of(list(parts_in(parts if is_parts else system)))
        messages.insert(0, {"role": "system", "content": text})
    tools = chat_tools(opened(body.pop("tools", None) or fields.get("tools")) or [])
    if "stop_sequences" in body:
        body["stop"] = body.pop("stop_sequences")
    if fields.get("output_type") == "json":
        body.setdefault("response_format", {"type": "json_object"})
    body.pop("anthropic_version", None)
    return body | chat.present(messages=messages, tools=tools or None)


def _parameters(fields: JsonObject) -> JsonObject:
    given = parse_if_json(fields.get("parameters"))
    merged = (given if isinstance(given, dict) else {}) | chat.present(**fields.get("settings", {}))
    extra = merged.pop("extra_body", None) or {}
    typed = {name: _typed(name, value) for name, value in (merged | extra).items() if name != "messages"}
    return {name: value for name, value in typed.items() if value not in (None, "")}


def _typed(name: str, value: Any) -> Any:
    """Spreadsheets and some exports hold every parameter as text."""
    if not isinstance(value, str) or name not in (*_NUMBERS, *_COUNTS):
        return parse_if_json(value)
    if name in _COUNTS:
        digits = re.sub(r"[,.\s'](?=\d{3})|[.,]0{1,2}$", "", value.strip())
        return int(digits) if re.fullmatch(r"-?\d{1,18}", digits) else None
    number = value.strip().replace(",", ".")
    return float(number) if re.fullmatch(r"-?(\d{1,9}\.?|\d{0,9}\.\d+)([eE][-+]?\d\d?)?", number) else None


def response_in(fields: JsonObject) -> tuple[Shape | None, JsonObject | None, bool]:
    """The response's shape, its body in chat form, and whether it was logged as a stream."""
    if fields.get("reply") is not None:
        return None, _from_text(fields["reply"], fields), False
    if (given := fields.get("response")) is None:
        if fields["reply_optional"]:
            return None, None, False
        raise Unusable("no_content")
    content = opened(given, _BODY)
    # Where a log keeps only the reply, JSON that the model wrote must not pass for a provider's body.
    if isinstance(given, str) and content is not given and not _holds_bodies(fields, given):
        return None, _from_text(given, fields), False
    shape, body = shapes.whole_response(content)
    if shape:
        return shape, shape.response_to_chat(body), body is not content
    if (
        isinstance(content, dict)
        and content.keys() & {"embedding", "embeddings", "data"}
        and "request" in fields
    ):
        raise Unusable("not_llm")
    return None, _from_loose(given, content, fields), False


def _holds_bodies(fields: JsonObject, text: str) -> bool:
    signs = r"""["'](role["']: ?["'](assistant|model|ai)|choices["']: ?\[\s*\{|finish_reason|call_id)"""
    return "request" in fields or re.search(signs, text) is not None


def _from_loose(given: Any, content: Any, fields: JsonObject) -> JsonObject:
    items = content if isinstance(content, list) else [content]
    if any(isinstance(item, dict) and item.get("type") in ("message", "function_call") for item in items):
        return shapes.RESPONSES.response_to_chat({"output": items, "model": fields.get("served_model")})
    if items and (is_message(items[0]) or (isinstance(given, list) and _is_indexed(items[:1], items))):
        message = items[0].get("message", items[0])
        said = message.get("parts") or message.get("contents") or message.get("content")
        finish = items[0].get("finish_reason") or items[0].get("done_reason")
        return _completion([*parts_in(said), *calls_in(message)], finish, fields)
    if isinstance(content, dict) and content.get("error") and "request" in fields:
        raise Unusable("error")
    if not isinstance(content, str) and ("request" in fields or not content or fields["format"] == "litellm"):
        raise Unusable("no_content")
    return _from_text(given, fields)


def _from_text(reply: Any, fields: JsonObject) -> JsonObject:
    if reply == "":
        raise Unusable("no_content")  # An empty cell cannot be told from a reply that was not logged.
    return _completion([chat.text_part(as_text(reply))], None, fields)


def _completion(parts: list[JsonObject], finish: Any, fields: JsonObject) -> JsonObject:
    usage = chat.usage_from(fields.get("input_tokens"), fields.get("output_tokens"))
    finish = finish or fields.get("finish")
    if not parts and chat.finish_of(finish, False) not in ("length", "refusal"):
        raise Unusable("no_content")
    return chat.completion(parts, finish, usage=usage)
