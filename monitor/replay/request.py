"""What is to be replayed, and the call that an endpoint is sent for it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import orjson

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName, Endpoint
from monitor.providers import bodies
from monitor.providers.addresses import OPENAI_APIS, api_at, invokes_on_bedrock, name_at, on_vertex, url_for
from monitor.providers.answer import UNNAMED_MODEL
from monitor.providers.dicts import present, without
from monitor.providers.replay_mark import MARK
from monitor.replay.caps import capped, is_openai

_LITELLM_FIELDS = {"cache": {"no-cache": True, "no-store": True}, "disable_fallbacks": True}
_ANTHROPIC_VERSION = "2023-06-01"  # The last that takes logged sampling parameters.
_BETA = re.compile(r"[a-z0-9.-]+")
_OF_ONE_MODEL = ("thinking", "top_k", "reasoning_effort")  # Another maker's model may refuse these.
# Translation always carries these, though they may come back under another name.
_CARRIED = {
    *("instructions", "functions", "function_call", "output_format", "max_completion_tokens"),
    *("responseSchema", "stream", "stream_options"),
}


@dataclass(frozen=True, slots=True)
class ReplayRequest:
    endpoint: str
    model: str
    api: ApiName  # The shape of `body`, which is translated if the endpoint does not speak it.
    body: JsonObject = field(repr=False)
    stream: bool = False
    usual_output: int = 0  # The tokens that its replies usually take, hidden reasoning included.
    served_by: tuple[str, str] = ("", "")  # The deployment that production sent it to.

    @property
    def deployment(self) -> tuple[str, str]:
        return self.endpoint, self.model

    def api_at(self, endpoint: Endpoint) -> ApiName:
        return api_at(endpoint, self.api, self.model, served_it=self.served_by[0] == self.endpoint)


@dataclass(frozen=True)
class HttpCall:
    api: ApiName
    url: str
    headers: dict[str, str]
    body: JsonObject = field(repr=False)
    streamed: bool
    dropped: tuple[str, ...]
    most_output: int  # Tokens.

    @cached_property
    def payload(self) -> bytes:
        return orjson.dumps(self.body)

    @property
    def parameters(self) -> dict[str, float | int | bool]:
        settings = bodies.settings_of(self.body)
        return {key: value for key, value in settings.items() if isinstance(value, int | float)}


def calls_for(endpoint: Endpoint, request: ReplayRequest) -> list[HttpCall]:
    """The call to make, and then those to fall back on if the server refuses the cap that it adds."""
    api = request.api_at(endpoint)
    model = name_at(endpoint, api, request.model)
    body, lost = _in_api(request, api, model)
    body, headers = _addressed(endpoint, api, body, request.stream)
    dropped = tuple(sorted(lost | (bodies.settings_of(body) | body).keys() & endpoint.drop_parameters))
    url = url_for(endpoint, api, model, request.stream)
    body = bodies.without_settings(body, endpoint.drop_parameters)
    versions = capped(endpoint, api, body, request.usual_output, translated=api != request.api)
    return [HttpCall(api, url, headers, each, request.stream, dropped, most) for each, most in versions]


def _in_api(request: ReplayRequest, api: ApiName, model: str) -> tuple[JsonObject, set[str]]:
    """The body, and the settings that it lost: those that do not survive the way there and back."""
    body = request.body | {"model": model}
    if api == request.api:
        return body, set()
    is_alike = request.served_by == request.deployment or {api, request.api} <= set(OPENAI_APIS)
    translated = bodies.translate(body, request.api, api, leave_out=() if is_alike else _OF_ONE_MODEL)
    back = bodies.translate(translated, api, request.api)
    lost = bodies.settings_of(body).keys() - bodies.settings_of(back).keys() - _CARRIED
    return translated | {"model": model}, lost


def _addressed(
    endpoint: Endpoint, api: ApiName, body: JsonObject, stream: bool
) -> tuple[JsonObject, dict[str, str]]:
    """The body and headers as this host wants them: storing nothing, and marked for its log."""
    unnamed = ["model"] if body["model"] == UNNAMED_MODEL else []
    body = without(body, ("stream", "stream_options", *unnamed))
    if api == "gemini":
        labels = {"source": MARK} if on_vertex(endpoint) else None
        return without(body, ("model",)) | present(labels=labels), {}
    if api == "bedrock-converse":
        return without(body, ("model",)) | {"requestMetadata": {"source": MARK}}, {}
    body |= present(stream=stream or None) | (_LITELLM_FIELDS if endpoint.gateway == "litellm" else {})
    if api == "anthropic":
        return _for_claude(endpoint, body)
    if stream and api == "openai-chat":
        body["stream_options"] = {"include_usage": True}
    # Compatible chat servers store nothing, and some refuse a field that they do not know.
    if api == "openai-responses" or is_openai(endpoint):
        body["store"] = False
    return body, {}


def _for_claude(endpoint: Endpoint, body: JsonObject) -> tuple[JsonObject, dict[str, str]]:
    betas = body.pop("betas", None) or body.pop("anthropic_beta", None)
    if invokes_on_bedrock(endpoint, "anthropic"):
        versions = present(anthropic_version="bedrock-2023-05-31", anthropic_beta=betas)
        return without(body, ("model", "stream")) | versions, {}
    headers = {"anthropic-beta": ",".join(name for name in betas if _BETA.fullmatch(name))} if betas else {}
    if on_vertex(endpoint):
        return without(body, ("model",)) | {"anthropic_version": "vertex-2023-10-16"}, headers
    return body, headers | {"anthropic-version": _ANTHROPIC_VERSION}
