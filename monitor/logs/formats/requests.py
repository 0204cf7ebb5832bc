"""The request: the body that a record holds whole, or else one rebuilt from its parts."""

import re
from typing import Any, NamedTuple

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.logs.formats.fields import follow
from monitor.logs.formats.messages import chat_messages
from monitor.logs.formats.rebuilding import rebuilt
from monitor.logs.formats.stringified import is_dump, opened, with_numbers
from monitor.providers import apis
from monitor.providers.answer import Unusable
from monitor.providers.apis import REPLAYED, Api, anthropic, gemini, openai_chat
from monitor.providers.apis.gemini_spelling import as_on_the_wire
from monitor.providers.dicts import without

# Where an SDK takes a Python class for a schema, which a tracer then writes as its name.
_FORMATS = (("response_format",), ("text_format",), ("output_format",), ("config", "response_schema"))
_WEB_REQUEST = re.compile(r"([A-Z]+ )?(/|https?://)\S*( HTTP/\S+)?")


class LoggedRequest(NamedTuple):
    api: ApiName
    body: JsonObject
    in_chat_form: JsonObject
    origin: str  # `whole`, `parts`, or `text` for an API that takes one string.


def request_in(fields: JsonObject, answered_in: Api | None) -> LoggedRequest:
    body = opened(fields.get("request"))
    api = apis.of_request(body, answered_in) if isinstance(body, dict) else None
    if api and (not fields.get("traced") or _is_whole(body, api, answered_in)):
        return _whole(body, api)
    if body and not fields.get("traced") and not _may_be_a_prompt(body, fields):
        raise Unusable("no_content" if fields.get("model") else "not_llm")
    name, body = rebuilt(fields.get("messages") or body, fields, answered_in)
    return LoggedRequest(name, body, REPLAYED[name].request_to_chat(body), "parts")


def _is_whole(body: JsonObject, api: Api, answered_in: Api | None) -> bool:
    """A tracer's input may be the provider's body, or only the arguments of a framework's function."""
    if any(is_dump(follow(body, path)) for path in _FORMATS):
        return False
    if api is gemini:
        return True
    if answered_in is anthropic and follow(body, ("messages", "0", "role")) == "system":
        return False  # LangSmith moves the system prompt there.
    return bool(body.keys() & {"model", "modelId"}) and "config" not in body


def _whole(body: JsonObject, api: Api) -> LoggedRequest:
    if isinstance(more := body.get("extra_body"), dict):  # The SDKs merge it into the body, but Google's own.
        body = without(body, ("extra_body",)) | without(more, ("google",))
        body |= {"extra_body": {"google": more["google"]}} if "google" in more else {}
    body = as_on_the_wire(body) if api is gemini else with_numbers(body)
    if api is openai_chat:
        body = body | {"messages": chat_messages(opened(body["messages"]) or [])}
    in_chat_form = api.request_to_chat(body)
    if name := apis.NAMES.get(api):
        return LoggedRequest(name, body, in_chat_form, "whole")
    return LoggedRequest("openai-chat", in_chat_form, in_chat_form, "text")


def _may_be_a_prompt(request: Any, fields: JsonObject) -> bool:
    """Web servers log a `request` too."""
    if isinstance(request, str):
        return bool(fields.get("model") or fields.get("response")) and not _WEB_REQUEST.fullmatch(request)
    return isinstance(request, list)
