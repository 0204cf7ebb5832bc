"""The endpoints of a first config: a maker's own API where the logs allow that guess, else a blank."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from monitor.config.vendors import OTHER, maker_of
from monitor.logs.exchange import Exchange

_GATEWAY_FORMATS = ("litellm", "helicone", "kong", "azure-api-management")
_MAKERS = {
    "openai": ("openai-chat", "https://api.openai.com/v1"),
    "anthropic": ("anthropic", "https://api.anthropic.com"),
}


class Guess(NamedTuple):
    name: str
    api: str
    base_url: str
    models: list[str]


def guesses(exchanges: Sequence[Exchange]) -> list[Guess]:
    """One call that went another way rules a maker out, since not every record shows its way."""
    found = []
    for maker, (usual_api, base_url) in _MAKERS.items():
        own = [e for e in exchanges if maker_of(e.model) == maker]
        if own and all(_way(e) in (maker, None) and "/" not in e.model for e in own):
            # Requests go back through the API that they came by, where the maker has several.
            apis = Counter(e.api for e in own if e.api.startswith(maker))
            api = max(apis, key=apis.__getitem__, default=usual_api)
            found.append(Guess(maker, api, base_url, sorted({e.model for e in own})))
    return found


def drafts(exchanges: Sequence[Exchange], guessed: Sequence[Guess]) -> dict[str, list[str]]:
    """The other models, each under the way that most of its calls went, or under `main`."""
    taken = {model for guess in guessed for model in guess.models}
    unhelpful = {OTHER, *(guess.name for guess in guessed)}  # Two endpoints cannot share a name.
    ways: dict[str, Counter[str]] = defaultdict(Counter)
    for exchange in exchanges:
        way = _way(exchange)
        ways[exchange.alias or exchange.model].update([way] if way and way not in unhelpful else [])
    models = defaultdict(list)
    for model in sorted(ways.keys() - taken):
        models[max(ways[model], key=ways[model].__getitem__, default="main")].append(model)
    return models


def _way(exchange: Exchange) -> str | None:
    return "gateway" if exchange.alias or exchange.format in _GATEWAY_FORMATS else exchange.vendor
