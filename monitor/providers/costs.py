"""What a replay will cost, in tokens and in dollars."""

import re

import orjson

from detectors.conversation import JsonObject
from detectors.names import is_named
from monitor.config.endpoints import ApiName, Endpoint
from monitor.errors import UserError
from monitor.providers import bodies
from monitor.providers.answer import Usage
from monitor.providers.dicts import picked
from monitor.providers.prices import ModelPrice, list_price

_TEXT_KEYS = (
    *("system", "instructions", "systemInstruction", "messages", "input", "contents"),
    *("tools", "functions", "toolConfig", "response_format", "text"),
)
# An image is billed by its pixels and not by its bytes. gpt-4o-mini counts the most for one.
_USUAL_FILE_TOKENS, _MOST_IMAGE_TOKENS = 1500, 50_000
_BASE64 = re.compile(r'(?:base64,|"(?:data|bytes)":")[\w+/-]{1000,}=*"', re.ASCII)
_TEMPLATE_TOKENS = 50  # What a server's chat template adds.
_TOOL_PREAMBLE_TOKENS = 600  # The instructions that a provider adds when tools are offered.


def estimate_tokens(text: str) -> int:
    """About four ASCII characters to a token, and a token for each Chinese character."""
    extra_bytes = len(text.encode()) - len(text)
    return round(len(text) / 4 + extra_bytes * 3 / 8)


def estimate_input_tokens(body: JsonObject) -> int:
    text, file_count = _BASE64.subn("", orjson.dumps(list(picked(body, _TEXT_KEYS).values())).decode())
    return estimate_tokens(text) + file_count * _USUAL_FILE_TOKENS


def most_usage(api: ApiName, body: JsonObject, most_output: int, extra: Usage) -> Usage:
    """No tokenizer makes more than one token of a byte, and some models cache a prompt unasked."""
    payload = orjson.dumps(body)
    offers_tools = body.get("tools") or body.get("functions") or body.get("toolConfig")
    added = _TEMPLATE_TOKENS + (_TOOL_PREAMBLE_TOKENS if offers_tools else 0)
    tokens = len(payload) + added + extra.input_tokens
    images = (file for file in bodies.inline_files(api, body) if file.is_image)
    tokens += sum(_MOST_IMAGE_TOKENS - len(image.data) for image in images)
    tier = body.get("service_tier") or body.get("serviceTier")
    tier = tier.get("type") if isinstance(tier, dict) else "fast" if body.get("speed") == "fast" else tier
    return Usage(
        input_tokens=tokens,
        output_tokens=most_output + extra.output_tokens,
        cache_write_tokens=tokens,
        cache_write_1h_tokens=tokens if b'"ttl":"1h"' in payload else 0,
        tier=tier.lower() if isinstance(tier, str) else None,
        regional=body.get("inference_geo") not in (None, "global"),
    )


def price_of(endpoint: Endpoint, model: str) -> ModelPrice | None:
    overrides = (price for pattern, price in endpoint.prices.items() if is_named(model, [pattern]))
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
