"""Reading, translating and editing a request or response, whichever API it is in."""

from collections.abc import Container, Sequence
from typing import Any

from detectors.conversation import NO_PROMPT, JsonObject, Prompt
from monitor.config.endpoints import ApiName
from monitor.providers import apis, chat, files, sse
from monitor.providers.answer import MISSHAPEN, Answer, Unusable
from monitor.providers.apis import REPLAYED, Api
from monitor.providers.dicts import without
from monitor.providers.safe_json import parse_if_json

_GROUPS = (
    *("generationConfig", "inferenceConfig", "additionalModelRequestFields"),
    *("outputConfig", "output_config"),
)


def prompt_of(api: ApiName, request: JsonObject) -> Prompt:
    return chat.prompt_of(REPLAYED[api].request_to_chat(request))


def answer_of(api: ApiName, response: Any, request: JsonObject | None = None) -> Answer:
    """Read a whole body, a list of events or SSE text. Raises `Unusable` if it holds no reply."""
    try:
        found, body = whole_response(response, REPLAYED[api])
        prompt = prompt_of(api, request) if request else NO_PROMPT
        return chat.answer_of((found or REPLAYED[api]).response_to_chat(body), prompt)
    except MISSHAPEN:
        raise Unusable("malformed") from None


def whole_response(response: Any, expected: Api | None = None) -> tuple[Api | None, Any]:
    """The API and the body of a response given whole, as a list of events or as SSE text."""
    if isinstance(response, list) and response and all(isinstance(line, str) for line in response):
        text = "\n".join(response)
        response = text if sse.is_event_stream(text) else list(map(parse_if_json, response))
    if isinstance(response, str) and sse.is_event_stream(response):
        response = sse.events_in(response)
    events = [each for each in (response if isinstance(response, list) else [response]) if type(each) is dict]
    api = next(filter(None, map(apis.of_response, events)), expected)
    if api and any(event.get("error") or event.get("type") == "error" for event in events):
        raise Unusable("error")
    return api, api.assemble(events) if api and isinstance(response, list) else response


def translate(
    request: JsonObject, source: ApiName, target: ApiName, leave_out: Container[str] = ()
) -> JsonObject:
    """The request as `target` takes it, less what that has no word for and chat's fields in `leave_out`."""
    if source == target:
        return request
    in_chat_form = REPLAYED[source].request_to_chat(request)
    return REPLAYED[target].request_from_chat(without(in_chat_form, leave_out))


def settings_of(body: JsonObject) -> JsonObject:
    """A request's fields, with those that some APIs keep in groups brought to the top."""
    grouped = (body[group] for group in _GROUPS if isinstance(body.get(group), dict))
    return without(body, _GROUPS) | {name: value for group in grouped for name, value in group.items()}


def without_settings(body: JsonObject, names: Container[str]) -> JsonObject:
    kept = without(body, names)
    return kept | {g: without(kept[g], names) for g in _GROUPS if isinstance(kept.get(g), dict)}


def with_cap(body: JsonObject, path: Sequence[str], tokens: int) -> JsonObject:
    key, *rest = path
    return body | {key: with_cap(body.get(key) or {}, rest, tokens) if rest else tokens}


def inline_files(api: ApiName, request: JsonObject) -> list[files.InlineFile]:
    """Raises `Unusable` if the request refers to a file that it does not hold."""
    return list(map(files.inline, files.parts_in(REPLAYED[api].request_to_chat(request))))
