"""The cap that is added to a request with none, so that its reply cannot outrun its reservation."""

import re
from contextlib import suppress

from detectors.conversation import JsonObject
from monitor.config.endpoints import Endpoint
from monitor.replay.request import ReplayRequest

CHAT_FIELDS = ("max_tokens", "max_completion_tokens")
_TIMES_USUAL = 4
_OPENAI_REASONER = re.compile(r"(^|[/.])(o\d|gpt-[5-9])")


def own_cap(body: JsonObject) -> int | None:
    """The largest, where there are several. Logs also hold caps written as 100.0 and "100"."""
    return max(_whole(body.get(name)) for name in (*CHAT_FIELDS, "max_output_tokens")) or None


def ceiling(endpoint: Endpoint, request: ReplayRequest) -> int:
    """A budget for thinking comes on top, since it counts against the cap and must be below it."""
    settings = (request.body.get("thinking"), request.body.get("reasoning"))
    budgets = (s.get("budget_tokens") or s.get("max_tokens") for s in settings if isinstance(s, dict))
    thinking = max(map(_whole, budgets), default=0)
    return max(endpoint.output_ceiling + thinking, _TIMES_USUAL * request.usual_output)


def choices(endpoint: Endpoint, request: ReplayRequest, at_openai: bool) -> list[dict[str, int]]:
    """The ways to cap a request, likeliest first. The last adds nothing that a server could refuse."""
    tokens = ceiling(endpoint, request)
    if endpoint.api == "anthropic":  # This API takes no request without a cap.
        return [{"max_tokens": each} for each in dict.fromkeys((tokens, endpoint.output_ceiling))]
    if endpoint.api == "openai-responses":
        return [{"max_output_tokens": tokens}, {}]
    # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
    names = CHAT_FIELDS[::-1] if at_openai or _OPENAI_REASONER.search(request.model) else CHAT_FIELDS
    return [*({name: tokens} for name in names if endpoint.max_tokens_field in (None, name)), {}]


def _whole(value: object) -> int:
    with suppress(ValueError, OverflowError):
        return max(0, int(float(str(value))))
    return 0
