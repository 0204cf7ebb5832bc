"""Reading, translating and editing a request or response, whichever API it is in."""

from typing import Any

from detectors.conversation import NO_PROMPT, JsonObject, Prompt
from monitor.config.endpoints import ApiName
from monitor.providers import apis, chat, sse
from monitor.providers.answer import MISSHAPEN, Answer, Unusable
from monitor.providers.apis import REPLAYED, Api
from monitor.providers.safe_json import parse_if_json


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


def translate(request: JsonObject, source: ApiName, target: ApiName) -> JsonObject:
    """The request as `target` takes it, without the parameters that it has no word for."""
    if source == target:
        return request
    return REPLAYED[target].request_from_chat(REPLAYED[source].request_to_chat(request))
