"""What is to be replayed, and the body that an endpoint is sent for it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName, Endpoint
from monitor.config.vendors import vendor_called
from monitor.providers import bodies, chat
from monitor.providers.answer import UNNAMED_MODEL
from monitor.providers.signing import url_for

_CHAT_CAPS = ("max_tokens", "max_completion_tokens")
_CAPS = (*_CHAT_CAPS, "max_output_tokens")
_TIMES_USUAL_OUTPUT = 4
_OPENAI_REASONER = re.compile(r"(^|[/.])(o\d|gpt-[5-9])")
_WHOLE_NAMES = ("groq/compound", "openrouter/auto")  # These only look as if they had a prefix.
_LITELLM_FIELDS = {"cache": {"no-cache": True, "no-store": True}, "disable_fallbacks": True}
# Names under which translation carries one thing from API to API.
_SYNONYMS = (
    set(_CAPS),
    {"messages", "input", "system", "instructions"},
    {"stop", "stop_sequences"},
    {"response_format", "text", "output_config", "output_format", "verbosity"},
    {"reasoning", "reasoning_effort"},
    {"tools", "functions", "tool_choice", "function_call"},
)


@dataclass(frozen=True, slots=True)
class ReplayRequest:
    endpoint: str
    model: str
    api: ApiName  # The shape of `body`, which is translated if the endpoint speaks another.
    body: JsonObject = field(repr=False)
    stream: bool = False
    usual_output: int = 0  # The tokens that its replies usually take, hidden reasoning included.

    @property
    def deployment(self) -> tuple[str, str]:
        return self.endpoint, self.model


@dataclass(frozen=True, slots=True)
class HttpCall:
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


def calls_for(endpoint: Endpoint, request: ReplayRequest) -> list[HttpCall]:
    """The call to make, and then those to fall back on if the server refuses the cap that it adds.

    A request with no cap is given one, so that its reply cannot outrun its reservation.
    """
    translated = bodies.translate(request.body, request.api, endpoint.api)
    model = _name_at(endpoint, request.model)
    body = chat.without(translated, ("stream", "stream_options")) | {"model": model}
    body |= _own_fields(endpoint, request.stream)
    if model == UNNAMED_MODEL:
        del body["model"]
    cap = max(_whole(body.get(name)) for name in _CAPS) or None
    if endpoint.api == "openai-chat" and (name := _cap_field(endpoint, request)):
        body = chat.without(body, _CHAT_CAPS) | chat.present(**{name: cap})
    carried = {name for names in _SYNONYMS if names & translated.keys() for name in names}
    lost = request.body.keys() - translated.keys() - carried
    dropped = tuple(sorted(lost | (body.keys() & endpoint.drop_parameters)))
    url, body = url_for(endpoint, model), chat.without(body, endpoint.drop_parameters)
    if cap:
        return [HttpCall(url, body, dropped, cap)]
    ceiling = _ceiling(endpoint, request)
    return [
        HttpCall(url, body | added, dropped, max(added.values(), default=ceiling))
        for added in _ways_to_cap(endpoint, request.model, ceiling)
    ]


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
    """Azure's other hosts also serve models that refuse OpenAI's newer fields."""
    return endpoint.host.endswith(("api.openai.com", ".openai.azure.com"))


def _cap_field(endpoint: Endpoint, request: ReplayRequest) -> str | None:
    """OpenAI's reasoning models refuse `max_tokens`, and all its models take the newer name."""
    renamed = request.api != "openai-chat" and _is_openai(endpoint)
    return endpoint.max_tokens_field or ("max_completion_tokens" if renamed else None)


def _ceiling(endpoint: Endpoint, request: ReplayRequest) -> int:
    """A budget for thinking comes on top, since it counts against the cap and must be below it."""
    settings = (request.body.get("thinking"), request.body.get("reasoning"))
    budgets = (s.get("budget_tokens") or s.get("max_tokens") for s in settings if isinstance(s, dict))
    thinking = max(map(_whole, budgets), default=0)
    return max(endpoint.output_ceiling + thinking, _TIMES_USUAL_OUTPUT * request.usual_output)


def _ways_to_cap(endpoint: Endpoint, model: str, tokens: int) -> list[dict[str, int]]:
    """The likeliest first. The last adds nothing that a server could refuse."""
    if endpoint.api == "anthropic":  # This API takes no request without a cap.
        return [{"max_tokens": each} for each in dict.fromkeys((tokens, endpoint.output_ceiling))]
    if endpoint.api == "openai-responses":
        return [{"max_output_tokens": tokens}, {}]
    # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
    names = _CHAT_CAPS[::-1] if _is_openai(endpoint) or _OPENAI_REASONER.search(model) else _CHAT_CAPS
    return [*({name: tokens} for name in names if endpoint.max_tokens_field in (None, name)), {}]


def _whole(value: object) -> int:
    """Logs also hold caps written as 100.0 and "100"."""
    with suppress(ValueError, OverflowError):
        return max(0, int(float(str(value))))
    return 0
