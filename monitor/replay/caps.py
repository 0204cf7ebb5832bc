"""The cap on a reply. A request with none is given one, so that its reply cannot outrun its reservation."""

import re
from contextlib import suppress

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName, Endpoint
from monitor.providers import bodies
from monitor.providers.apis import REPLAYED
from monitor.providers.dicts import without

_OLD, _NEW = _CHAT_CAPS = ("max_tokens", "max_completion_tokens")
_TIMES_USUAL_OUTPUT = 4
_THINKING = {"thinking": "budget_tokens", "reasoning": "max_tokens", "thinkingConfig": "thinkingBudget"}
_OPENAI_REASONER = re.compile(r"(^|[/.])(o\d|gpt-[5-9])")


def is_openai(endpoint: Endpoint) -> bool:
    """Azure's other hosts also serve models that refuse OpenAI's newer fields."""
    return endpoint.host.endswith(("api.openai.com", ".openai.azure.com"))


def capped(
    endpoint: Endpoint, api: ApiName, body: JsonObject, usual_output: int, *, translated: bool
) -> list[tuple[JsonObject, int]]:
    """Bodies with the most tokens that each allows, the likeliest to be accepted first."""
    settings, path = bodies.settings_of(body), REPLAYED[api].CAP
    # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
    reasons = _OPENAI_REASONER.search(body.get("model", ""))
    if cap := max(_whole(settings.get(name)) for name in (*_CHAT_CAPS, path[-1])):
        takes_new = reasons or (translated and is_openai(endpoint))
        if api == "openai-chat" and (endpoint.max_tokens_field or takes_new):
            body = without(body, _CHAT_CAPS) | {endpoint.max_tokens_field or _NEW: cap}
        return [(body, cap)]
    ceiling = _ceiling(endpoint, settings, usual_output)
    if api == "anthropic":  # This API takes no request without a cap.
        caps = dict.fromkeys((ceiling, endpoint.output_ceiling))
        return [(bodies.with_cap(body, path, each), each) for each in caps]
    paths = [path]
    if api == "openai-chat":
        names = (_NEW, _OLD) if reasons or is_openai(endpoint) else _CHAT_CAPS
        paths = [(name,) for name in names if endpoint.max_tokens_field in (None, name)]
    return [(each, ceiling) for each in (*(bodies.with_cap(body, path, ceiling) for path in paths), body)]


def _ceiling(endpoint: Endpoint, settings: JsonObject, usual_output: int) -> int:
    """A budget for thinking comes on top, since it counts against the cap and must be below it."""
    thinking = {name: settings[name] for name in _THINKING if isinstance(settings.get(name), dict)}
    budget = max((_whole(each.get(_THINKING[name])) for name, each in thinking.items()), default=0)
    return max(endpoint.output_ceiling + budget, _TIMES_USUAL_OUTPUT * usual_output)


def _whole(value: object) -> int:
    """Logs also hold caps written as 100.0 and "100"."""
    with suppress(ValueError, OverflowError):
        return max(0, int(float(str(value))))
    return 0
