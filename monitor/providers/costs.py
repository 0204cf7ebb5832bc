"""What a replay will cost, in tokens and in dollars."""

from fnmatch import fnmatchcase

import orjson

from detectors.conversation import JsonObject
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.providers import chat
from monitor.providers.answer import Usage
from monitor.providers.prices import ModelPrice, list_price

_TEXT_KEYS = ("system", "instructions", "messages", "input", "tools", "functions", "response_format", "text")
_TEMPLATE_TOKENS = 50  # What a server's chat template adds.
_TOOL_PREAMBLE_TOKENS = 600  # The instructions that a provider adds when tools are offered.


def estimate_tokens(text: str) -> int:
    """About four ASCII characters to a token, and a token for each Chinese character."""
    extra_bytes = len(text.encode()) - len(text)
    return round(len(text) / 4 + extra_bytes * 3 / 8)


def estimate_input_tokens(body: JsonObject) -> int:
    return estimate_tokens(orjson.dumps(list(chat.picked(body, _TEXT_KEYS).values())).decode())


def most_usage(body: JsonObject, most_output: int, extra: Usage) -> Usage:
    """No tokenizer makes more than one token of a byte, and some models cache a prompt unasked."""
    payload = orjson.dumps(body)
    added = _TEMPLATE_TOKENS + (_TOOL_PREAMBLE_TOKENS if body.get("tools") or body.get("functions") else 0)
    tokens, tier = len(payload) + added + extra.input_tokens, body.get("service_tier")
    return Usage(
        input_tokens=tokens,
        output_tokens=most_output + extra.output_tokens,
        cache_write_tokens=tokens,
        cache_write_1h_tokens=tokens if b'"ttl":"1h"' in payload else 0,
        tier=tier if isinstance(tier, str) else None,
        regional=body.get("inference_geo") not in (None, "global"),
    )


def price_of(endpoint: Endpoint, model: str) -> ModelPrice | None:
    overrides = (price for pattern, price in endpoint.prices.items() if fnmatchcase(model, pattern))
    own = endpoint.prices.get(model) or next(overrides, None)
    return ModelPrice(lambda _: own) if own else list_price(endpoint.base_url, model)


def known_price(endpoint: Endpoint, model: str) -> ModelPrice:
    if price := price_of(endpoint, model):
        return price
    raise UserError(
        f"the budget is in dollars, but `{model}` has no known price; budget in tokens, or give the "
        f"endpoint `{endpoint.name}` its dollars for a million tokens, as in "
        f'`prices: {{"{model}": {{input: 1.0, output: 4.0}}}}`'
    )
