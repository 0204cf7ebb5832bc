"""Reading, translating and editing the bodies of the three APIs that are replayed."""

from typing import Any

from detectors.conversation import JsonObject, Prompt
from monitor.config.endpoints import ApiName
from monitor.providers import anthropic, chat, responses
from monitor.providers.answer import MISSHAPEN, Answer, Unusable
from monitor.providers.shapes import SENT, whole_response

_FROM_CHAT = {"openai-responses": responses.request_from_chat, "anthropic": anthropic.request_from_chat}


def prompt_of(api: ApiName, request: JsonObject) -> Prompt:
    return chat.prompt_of(translate(request, api, "openai-chat"))


def answer_of(api: ApiName, response: Any) -> Answer:
    """Read a whole body, a list of events or SSE text. Raises `Unusable` if it holds no reply."""
    try:
        return chat.answer_of(chat_response(api, response))
    except MISSHAPEN:
        raise Unusable("malformed") from None


def chat_response(api: ApiName, response: Any) -> JsonObject:
    shape, body = whole_response(response, SENT[api])
    return (shape or SENT[api]).response_to_chat(body)


def translate(request: JsonObject, source: ApiName, target: ApiName) -> JsonObject:
    """The request as `target` takes it, without the parameters that it has no word for."""
    if source == target:
        return request
    in_chat_form = SENT[source].request_to_chat(request)
    return _FROM_CHAT[target](in_chat_form) if target in _FROM_CHAT else in_chat_form


def with_system_prompt(api: ApiName, request: JsonObject, text: str) -> JsonObject:
    """A copy in which `text` takes the place of every system and developer message."""
    if api == "anthropic":
        return request | {"system": text}
    key, messages = _conversation(api, request)
    others = [message for message in messages if message.get("role") not in ("system", "developer")]
    if api == "openai-responses":
        return request | {"instructions": text, key: others}
    role = "developer" if any(message["role"] == "developer" for message in messages) else "system"
    return request | {key: [{"role": role, "content": text}, *others]}


def with_user_text(api: ApiName, request: JsonObject, text: str) -> JsonObject:
    """A copy in which `text` takes the place of the last thing that the user wrote."""
    key, messages = _conversation(api, request)
    for index, message in reversed(list(enumerate(messages))):
        content = message.get("content") or []
        if message.get("role") == "user" and (isinstance(content, str) or chat.text_of(content)):
            results = [] if isinstance(content, str) else [p for p in content if p["type"] == "tool_result"]
            edited = message | {"content": [*results, chat.text_part(text)] if results else text}
            return request | {key: [*messages[:index], edited, *messages[index + 1 :]]}
    return request | {key: [*messages, {"role": "user", "content": text}]}


def _conversation(api: ApiName, request: JsonObject) -> tuple[str, list[JsonObject]]:
    if api == "openai-responses":
        return "input", responses.items_of(request)
    return "messages", request["messages"]
