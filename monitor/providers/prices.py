"""What a model's tokens cost: at the config's prices, or at those that ship in genai-prices."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from monitor.config.endpoints import Price
from monitor.providers.answer import Usage

SURCHARGED_TIERS = {"priority": 2.5, "fast": 2.5, "ultrafast": 6.0}  # The most that any listed model adds.
_REGIONAL = 1.1
_BEDROCK_NAME = re.compile(r"^(?:\w+\.)*?(?:anthropic|openai)\.(.*?)(?:-v\d+:\d+)?$")


@dataclass(frozen=True)
class ModelPrice:
    rates_for: Callable[[Usage], Price]  # Listed rates depend on a call's size and tier, and on the hour.

    def cost(self, usage: Usage) -> float:
        """In dollars."""
        price = self.rates_for(usage)

        def rate(stated: float | None, times_input: float) -> float:
            return price.input * times_input if stated is None else stated

        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        for_an_hour = usage.cache_write_1h_tokens
        millionths = (
            (usage.input_tokens - read - written) * price.input
            + read * rate(price.cache_read, 1)
            + (written - for_an_hour) * rate(price.cache_write, 1.25)
            + for_an_hour * rate(price.cache_write_1h, 2)
            + usage.output_tokens * price.output
        )
        passed = max((start for start in price.long_context if usage.input_tokens > start), default=0)
        tier = (SURCHARGED_TIERS | price.service_tiers).get(usage.tier or "", 1)
        factor = price.long_context.get(passed, 1) * tier * (_REGIONAL if usage.regional else 1)
        return millionths / 1e6 * factor + price.per_request


@lru_cache(maxsize=1024)
def list_price(url: str, model: str) -> ModelPrice | None:
    """The host's price, else Bedrock's for one of its names, else the price at the model's maker."""
    import genai_prices  # It takes half a second, which commands that price nothing should not pay.

    bare = model.rpartition("/")[2]
    places: list[tuple[str, dict[str, Any]]] = [(model, {"provider_api_url": url})]
    if bedrock := _BEDROCK_NAME.match(bare):
        places += [(bare, {"provider_id": "aws"}), (bedrock[1], {})]
    for name, place in (*places, (model, {}), (bare, {})):
        with suppress(LookupError):
            found = genai_prices.calc_price(genai_prices.Usage(), name, **place)
            return ModelPrice(partial(_listed_rates, found.model))
    return None


def _listed_rates(listing: Any, usage: Usage) -> Price:
    from genai_prices.types import calc_unit_price

    now, tier = datetime.now(UTC), usage.tier or ""
    listed = listing.get_prices(now, {"service_tier": tier})
    rates = {"input": 0.0, "output": 0.0, "per_request": float(listed.requests_kcount or 0) / 1000}
    for name in ("input", "output", "cache_read", "cache_write", "cache_write_1h"):
        if (rate := getattr(listed, f"{name}_mtok")) is not None:
            rates[name] = float(calc_unit_price(rate, 1, usage.input_tokens, 1))
    # A tier that the table does not price keeps the usual surcharge.
    included = {tier: 1.0} if listed != listing.get_prices(now) else {}
    return Price(**rates, long_context={}, service_tiers=included)
