"""The response, whether a record holds the provider's body, one message or only the reply's text."""

import re
from typing import Any

from detectors.conversation import JsonObject
from monitor.logs.formats.messages import are_parts, calls_in, content_of, is_message_list, parts_in
from monitor.logs.formats.stringified import ANY_STRUCTURE, opened
from monitor.providers import bodies, chat
from monitor.providers.answer import Unusable
from monitor.providers.apis import Api, openai_responses
from monitor.providers.safe_json import as_text

_BODY_START = re.compile(
    r"""\s*(\[\s*)?\{\s*["'](role["']: ?["']assistant|finish_reason|"""
    r"""parts["']: ?\[\{["']type|id["']: ?["'](chatcmpl|msg_|resp_))"""
)
_STREAM_END = re.compile(r"\[DONE\]|message_stop")
_PROVIDER_WORDS = re.compile(
    r"""["'](role["']: ?["'](assistant|model)|(finish|stop)_?[rR]eason|call_id|chat\.completion|"""
    r"""type["']: ?["'](ai|text|tool_use|output_text)["'])"""
)


def response_in(fields: JsonObject) -> tuple[Api | None, JsonObject | None, bool]:
    """The response's API, its body in chat form, and whether it was logged as a stream."""
    if fields.get("reply") is not None:
        return None, _from_text(fields["reply"], fields), False
    if (given := fields.get("response")) is None:
        if fields.get("reply_optional"):
            return None, None, False
        raise Unusable("no_content")
    bare = fields.get("bare_replies")
    content = opened(given, _BODY_START if bare else ANY_STRUCTURE)
    # Where a log may keep only the reply, JSON that the model wrote must not pass for a provider's body.
    if not bare or _PROVIDER_WORDS.search(as_text(given)):
        api, body = bodies.whole_response(content)
        if api:
            in_chat_form, streamed = api.response_to_chat(body), body is not content
            if streamed and _was_left_early(content, body, in_chat_form):
                raise Unusable("truncated")
            return api, in_chat_form, streamed
    elif isinstance(given, str):
        return None, _from_text(given, fields), False
    if response := _from_message(content, content is given, fields):
        return None, response, False
    if not bare and isinstance(content, dict) and isinstance(content.get("text"), str):
        return None, _from_text(content["text"], fields), False
    if isinstance(content, str) or (bare and content):
        return None, _from_text(given, fields), False
    raise Unusable(_why_unreadable(content if isinstance(content, dict) else {}))


def _was_left_early(stream: Any, body: JsonObject, in_chat_form: JsonObject) -> bool:
    """With no stop reason, and no sign that the server ended it, the caller or the logger may have left."""
    if body.get("choices") != [] and in_chat_form["choices"][0]["finish_reason"] != chat.NO_STOP_REASON:
        return False
    return not (("choices" in body and "usage" in body) or _STREAM_END.search(as_text(stream)[-100:]))


def _why_unreadable(body: JsonObject) -> str:
    if body.get("error"):
        return "error"
    return "not_llm" if body.keys() & {"embedding", "embeddings", "data"} else "no_content"


def _from_message(content: Any, loosely: bool, fields: JsonObject) -> JsonObject | None:
    items = content if isinstance(content, list) else [content]
    if openai_responses.has_output_items(items):
        return openai_responses.response_to_chat({"output": items})
    if is_message_list(items[:1], loosely=loosely and items is content):
        message = items[0].get("message", items[0])
        finish = items[0].get("finish_reason") or items[0].get("done_reason")
        return _completion([*parts_in(content_of(message)), *calls_in(message)], finish, fields)
    return _completion(list(parts_in(content)), None, fields) if are_parts(content) else None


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
