"""The response, whether a record holds the provider's body, one message or only the reply's text."""

import re
from typing import Any, NamedTuple

from detectors.conversation import JsonObject
from monitor.logs.formats.fields import follow
from monitor.logs.formats.frameworks import plain
from monitor.logs.formats.messages import (
    REASONING,
    SERVER_TOOL,
    are_parts,
    is_message_list,
    parts_in,
    said_in,
)
from monitor.logs.formats.stringified import ANY_STRUCTURE, is_dump, opened
from monitor.providers import apis, bodies, chat
from monitor.providers.answer import Unusable
from monitor.providers.apis import Api, openai_responses
from monitor.providers.safe_json import as_text, parse_if_json

_BODY_START = re.compile(
    r"""\s*(\[\s*)?\{\s*["'](role["']: ?["']assistant|finish_reason|generations|"""
    r"""parts["']: ?\[\{["']type|id["']: ?["'](chatcmpl|msg_|resp_))"""
)
_STREAM_END = re.compile(r"\[DONE\]|message_stop")
# JSON with one of these keys is a library's, and no model's.
_ENVELOPE = r"additional_kwargs|(response|usage)_metadata|toolCallId|tool_calls|prompt_tokens|block_type"
_ENVELOPE_WORDS = re.compile(rf"""["']({_ENVELOPE})["']""")
_PROVIDER_WORDS = re.compile(
    r"""["'](role["']: ?["'](assistant|model)|(finish|stop)_?[rR]eason|call_id|chat\.completion|"""
    rf"""generations|type["']: ?["'](ai|text|tool_use|output_text)["']|{_ENVELOPE})"""
)
_BODY_KEYS = {"usage", "choices", "object", "model", "error", "embedding", "embeddings", "done"}
_MAY_BE_A_BODY = re.compile(r"""\s*(\{\s*["']id["']|data:|event:)""")


class LoggedResponse(NamedTuple):
    in_chat_form: JsonObject | None
    api: Api | None = None  # Known only where the record holds the provider's own form.
    streamed: bool = False


def response_in(fields: JsonObject) -> LoggedResponse:
    if fields.get("reply_calls"):
        said = [*parts_in(fields.get("reply") or None), *parts_in(opened(fields["reply_calls"]))]
        return _completion(said, None, fields)
    if fields.get("reply") is not None:
        return _from_text(fields["reply"], fields)
    if (given := _fullest(fields)) is None:
        if fields.get("reply_optional"):
            return LoggedResponse(None)
        raise Unusable("no_content")
    is_text = fields.get("bare_replies") or fields.get("traced") or _is_models_json(given, fields)
    content = opened(given, _BODY_START if is_text else ANY_STRUCTURE)
    # Where a log may keep only the reply, JSON that the model wrote must not pass for a provider's body.
    if not is_text or _PROVIDER_WORDS.search(as_text(given)):
        if found := _from_body(content):
            return found
    elif isinstance(given, str):
        return _from_text(given, fields)
    if found := _from_messages(content, content is given, fields):
        return found
    if not is_text and isinstance(content, dict) and isinstance(content.get("text"), str):
        return _from_text(content["text"], fields)
    if is_text and not isinstance(content, str) and _ENVELOPE_WORDS.search(as_text(given)):
        raise Unusable("unknown_shape")
    if isinstance(content, str) or (is_text and content):
        return _from_text(given, fields)
    raise Unusable(_why_unreadable(content if isinstance(content, dict) else {}))


def _fullest(fields: JsonObject) -> Any:
    """The provider's own body, where a tracer keeps it beside its account of the reply."""
    body = parse_if_json(fields.get("body"))
    is_whole = isinstance(body, dict) and body.keys() & {"usage", "usage_metadata"} and apis.of_response(body)
    return body if is_whole else fields.get("response")


def _is_models_json(given: Any, fields: JsonObject) -> bool:
    """An application may log the reply's text as the response, and that text may be JSON."""
    if not (fields.get("own_record") and isinstance(given, str)) or _PROVIDER_WORDS.search(given):
        return False
    if isinstance(held := parse_if_json(given), str):
        return not _MAY_BE_A_BODY.match(held)
    first = held[0] if isinstance(held, list) and held else held
    return not (isinstance(first, dict) and first.keys() & _BODY_KEYS)


def _from_body(content: Any) -> LoggedResponse | None:
    unwrapped = plain(content)
    if isinstance(unwrapped, dict) and not (apis.of_response(unwrapped) and not apis.of_response(content)):
        unwrapped = content
    api, body = bodies.whole_response(unwrapped)
    if not api:
        return None
    in_chat_form, streamed = api.response_to_chat(body), body is not unwrapped
    if streamed and _was_left_early(content, body, in_chat_form):
        raise Unusable("truncated")
    return LoggedResponse(in_chat_form, api, streamed)


def _was_left_early(stream: Any, body: JsonObject, in_chat_form: JsonObject) -> bool:
    """With no stop reason, and no sign that the server ended it, the caller or the logger may have left."""
    if body.get("choices") != [] and in_chat_form["choices"][0]["finish_reason"] != chat.NO_STOP_REASON:
        return False
    return not (("choices" in body and "usage" in body) or _STREAM_END.search(as_text(stream)[-100:]))


def _why_unreadable(body: JsonObject) -> str:
    if body.get("error"):
        return "error"
    return "not_llm" if body.keys() & {"embedding", "embeddings", "data"} else "no_content"


def _from_messages(content: Any, loosely: bool, fields: JsonObject) -> LoggedResponse | None:
    items = content if isinstance(content, list) else [content]
    if openai_responses.has_output_items(items):
        usage = {"input_tokens": fields.get("input_tokens"), "output_tokens": fields.get("output_tokens")}
        body = {"output": items, "usage": usage}
        return LoggedResponse(openai_responses.response_to_chat(body), openai_responses)
    if is_message_list(items[:1], loosely=loosely and items is content):
        messages = list(map(plain, items))
        # Those with a stop reason are choices, of which the first counts. Others are pieces of one reply.
        finish = messages[0].get("finish_reason")
        pieces = messages[:1] if "finish_reason" in messages[0] else messages
        parts = [part for piece in pieces for part in said_in(piece)]
        if _may_hold_thoughts(parts, fields):
            raise Unusable("unknown_shape")
        return _completion(parts, finish, fields)
    return _completion(list(parts_in(content)), None, fields) if are_parts(content) else None


def _may_hold_thoughts(parts: list[JsonObject], fields: JsonObject) -> bool:
    """LangSmith and Google's ADK write Gemini's thoughts as text like any other."""
    are_shown = follow(fields.get("request"), ("config", "thinking_config", "include_thoughts"))
    may_be_shown = are_shown or fields.get("library") == "gcp.vertex.agent"
    return bool(may_be_shown) and REASONING not in parts and sum("text" in part for part in parts) > 1


def _from_text(reply: Any, fields: JsonObject) -> LoggedResponse:
    if reply == "":
        raise Unusable("no_content")  # An empty cell cannot be told from a reply that was not logged.
    if fields.get("traced") and is_dump(reply):
        raise Unusable("unknown_shape")
    return _completion([chat.text_part(as_text(reply))], None, fields)


def _completion(parts: list[JsonObject], finish: Any, fields: JsonObject) -> LoggedResponse:
    usage = chat.usage_from(
        fields.get("input_tokens"), fields.get("output_tokens"), fields.get("reasoning_tokens")
    )
    finish = finish or fields.get("finish")
    said = [part for part in parts if part is not REASONING and part is not SERVER_TOOL]
    if not said and chat.finish_of(finish, False) not in ("length", "refusal"):
        raise Unusable("no_content")
    return LoggedResponse(chat.completion(said, finish, REASONING in parts, usage=usage))
