"""The address, the headers and the body that one endpoint is sent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

import orjson

from detectors.conversation import JsonObject
from monitor.config.base import secret
from monitor.config.endpoints import Endpoint
from monitor.config.vendors import vendor_called
from monitor.errors import UserError
from monitor.providers import bodies, chat
from monitor.providers.answer import UNNAMED_MODEL
from monitor.providers.replay_mark import MARK_HEADERS
from monitor.replay import caps
from monitor.replay.request import ReplayRequest

_PATHS = {"openai-chat": "/chat/completions", "openai-responses": "/responses", "anthropic": "/v1/messages"}
_AZURE = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
_WHOLE_NAMES = ("groq/compound", "openrouter/auto")  # These only look as if they had a prefix.
_CACHE_BYPASS = {
    "cache-control": "no-cache, no-store",
    "helicone-cache-enabled": "false",
    "cf-aig-skip-cache": "true",
    "x-portkey-cache-force-refresh": "true",
}
_LITELLM_FIELDS = {"cache": {"no-cache": True, "no-store": True}, "disable_fallbacks": True}
# Names under which translation carries one thing from API to API.
_SYNONYMS = (
    {*caps.CHAT_FIELDS, "max_output_tokens"},
    {"messages", "input", "system", "instructions"},
    {"stop", "stop_sequences"},
    {"response_format", "text", "output_config", "output_format", "verbosity"},
    {"reasoning", "reasoning_effort"},
    {"tools", "functions", "tool_choice", "function_call"},
)


@dataclass(frozen=True, slots=True)
class Outgoing:
    url: str
    body: JsonObject = field(repr=False)
    dropped: tuple[str, ...]
    most_output: int  # Tokens.

    @property
    def payload(self) -> bytes:
        return orjson.dumps(self.body)

    @property
    def parameters(self) -> dict[str, float | int | bool]:
        return {key: value for key, value in self.body.items() if isinstance(value, int | float)}


def headers_for(endpoint: Endpoint) -> dict[str, str]:
    """Raises `UserError` if a secret that the endpoint names is missing."""
    headers = {"content-type": "application/json", **_CACHE_BYPASS, **MARK_HEADERS}
    if endpoint.api == "anthropic":
        headers["anthropic-version"] = "2023-06-01"  # The last that takes logged sampling parameters.
    if endpoint.api_key_env:
        key = _header_secret(endpoint.api_key_env, endpoint)
        usual = "api-key" if endpoint.host.endswith(_AZURE) else "bearer"
        auth = endpoint.auth or ("x-api-key" if endpoint.api == "anthropic" else usual)
        headers |= {"authorization": f"Bearer {key}"} if auth == "bearer" else {auth: key}
    secrets = {name: _header_secret(variable, endpoint) for name, variable in endpoint.headers_env.items()}
    return headers | {name.lower(): value for name, value in (endpoint.headers | secrets).items()}


def _header_secret(variable: str, endpoint: Endpoint) -> str:
    value = secret(variable, f"the endpoint `{endpoint.name}`")
    if not re.fullmatch("[ -~]+", value):
        raise UserError(f"{variable} cannot go in an HTTP header; set it to one line of plain ASCII")
    return value


def outgoing(endpoint: Endpoint, request: ReplayRequest) -> list[Outgoing]:
    """The call to make, and then those to fall back on if the server refuses the cap that it adds."""
    translated = bodies.translate(request.body, request.api, endpoint.api)
    body = {key: value for key, value in translated.items() if key not in ("stream", "stream_options")}
    model = _name_at(endpoint, request.model)
    body |= {"model": model, **_own_fields(endpoint, request.stream)}
    if model == UNNAMED_MODEL:
        del body["model"]
    cap = caps.own_cap(body)
    if endpoint.api == "openai-chat" and (name := _cap_field(endpoint, request)):
        body = _without(body, caps.CHAT_FIELDS) | chat.present(**{name: cap})
    carried = {name for names in _SYNONYMS if names & translated.keys() for name in names}
    lost = request.body.keys() - translated.keys() - carried
    dropped = tuple(sorted(lost | (body.keys() & endpoint.drop_parameters)))
    url, body = _url(endpoint, model), _without(body, endpoint.drop_parameters)
    if cap:
        return [Outgoing(url, body, dropped, cap)]
    ceiling = caps.ceiling(endpoint, request)
    return [
        Outgoing(url, body | added, dropped, max(added.values(), default=ceiling))
        for added in caps.choices(endpoint, request, _is_openai(endpoint))
    ]


def _without(body: JsonObject, names: Sequence[str]) -> JsonObject:
    return {key: value for key, value in body.items() if key not in names}


def _name_at(endpoint: Endpoint, model: str) -> str:
    """A gateway logs `openai/gpt-4o`, which the maker's own API knows only as `gpt-4o`."""
    maker, _, bare = model.partition("/")
    names_this_host = endpoint.vendor and vendor_called(maker) == endpoint.vendor
    return bare if bare and names_this_host and not model.startswith(_WHOLE_NAMES) else model


def _own_fields(endpoint: Endpoint, stream: bool) -> JsonObject:
    fields: JsonObject = dict(_LITELLM_FIELDS) if endpoint.gateway == "litellm" else {}
    if stream:
        fields["stream"] = True
    if stream and endpoint.api == "openai-chat":
        fields["stream_options"] = {"include_usage": True}
    # Compatible chat servers store nothing, and some refuse a field that they do not know.
    if endpoint.api == "openai-responses" or (endpoint.api == "openai-chat" and _is_openai(endpoint)):
        fields["store"] = False
    return fields


def _is_openai(endpoint: Endpoint) -> bool:
    return endpoint.host.endswith(("api.openai.com", ".openai.azure.com"))


def _cap_field(endpoint: Endpoint, request: ReplayRequest) -> str | None:
    """OpenAI's reasoning models refuse `max_tokens`, and all its models take the newer name."""
    renamed = _is_openai(endpoint) and request.api != "openai-chat"
    return endpoint.max_tokens_field or ("max_completion_tokens" if renamed else None)


def _url(endpoint: Endpoint, model: str) -> str:
    path = _PATHS[endpoint.api]
    base = endpoint.base_url.rstrip("/").removesuffix(path)
    if endpoint.api == "anthropic":
        base = base.removesuffix("/v1")
    # A logged name must not steer the path, so dots that could climb it are escaped too.
    segment = quote(model, safe="") if model.strip(".") else "%2E" * len(model)
    return (
        base.replace("{model}", segment) + path + (f"?{urlencode(endpoint.query)}" if endpoint.query else "")
    )
