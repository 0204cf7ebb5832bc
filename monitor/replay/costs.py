"""What a replay will cost, in tokens and in dollars."""

import re
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache

import orjson

from detectors.conversation import JsonObject
from monitor.config.endpoints import Endpoint
from monitor.config.prices import Price
from monitor.errors import UserError
from monitor.wire import chat
from monitor.wire.answer import Usage

_TEXT_KEYS = ("system", "instructions", "messages", "input", "tools", "functions", "response_format", "text")
_TEMPLATE_TOKENS = 50  # What a server's chat template adds.
_TOOL_PREAMBLE_TOKENS = 600  # The instructions that a provider adds when tools are offered.
_BEDROCK_NAME = re.compile(r"^(?:\w+\.)*?(?:anthropic|openai)\.(.*?)(?:-v\d+:\d+)?$")


def estimate_tokens(text: str) -> int:
    """About four ASCII characters to a token, and a token for each Chinese character."""
    extra_bytes = len(text.encode()) - len(text)
    return round(len(text) / 4 + extra_bytes * 3 / 8)


def estimate_input_tokens(body: JsonObject) -> int:
    return estimate_tokens(orjson.dumps(list(chat.picked(body, _TEXT_KEYS).values())).decode())


def worst_case(endpoint: Endpoint, body: JsonObject) -> Usage:
    """No tokenizer makes more than one token of a byte."""
    added = _TEMPLATE_TOKENS + (_TOOL_PREAMBLE_TOKENS if body.get("tools") else 0)
    return Usage(len(orjson.dumps(body)) + added, chat.token_cap(body) or endpoint.output_ceiling)


def price_of(endpoint: Endpoint, model: str) -> Price | None:
    overrides = (price for pattern, price in endpoint.prices.items() if fnmatchcase(model, pattern))
    return endpoint.prices.get(model) or next(overrides, None) or _list_price(endpoint.base_url, model)


def known_price(endpoint: Endpoint, model: str) -> Price:
    if price := price_of(endpoint, model):
        return price
    raise UserError(
        f"the budget is in dollars, but `{model}` has no known price; budget in tokens, or give the "
        f"endpoint `{endpoint.name}` its dollars for a million tokens, as in "
        f'`prices: {{"{model}": {{input: 1.0, output: 4.0}}}}`'
    )


@lru_cache(maxsize=1024)
def _list_price(url: str, model: str) -> Price | None:
    """From the table that ships in genai-prices: the host's price, else the price at the model's maker."""
    import genai_prices  # It takes half a second, which commands that price nothing should not pay.

    thousand_each = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
    bare = _BEDROCK_NAME.sub(r"\1", model.rpartition("/")[2])
    for name, host in ((model, url), (model, None), (bare, None)):
        with suppress(LookupError):
            found = genai_prices.calc_price(thousand_each, name, provider_api_url=host)
            return Price(input=float(found.input_price * 1000), output=float(found.output_price * 1000))
    return None
