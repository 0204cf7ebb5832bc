"""Prices from the table that ships in genai-prices."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from pydantic import Field

from monitor.config.prices import Price
from monitor.providers.answer import Usage

_BEDROCK_NAME = re.compile(r"^(?:\w+\.)*?(?:anthropic|openai)\.(.*?)(?:-v\d+:\d+)?$")


class ListPrice(Price):
    """Looked up anew for each call, since rates depend on its size, its tier, the day and the hour."""

    listing: Any = Field(repr=False)

    def cost(self, usage: Usage) -> float:
        now, tier = datetime.now(UTC), usage.tier or ""
        listed = self.listing.get_prices(now, {"service_tier": tier})
        rates = _rates(listed, usage.input_tokens)
        # A tier that the table does not price keeps the usual surcharge.
        included = {tier: 1.0} if listed != self.listing.get_prices(now) else {}
        return Price(**rates, long_context={}, service_tiers=included).cost(usage)


@lru_cache(maxsize=1024)
def list_price(url: str, model: str) -> Price | None:
    """The host's price, else Bedrock's for one of its names, else the price at the model's maker."""
    import genai_prices  # It takes half a second, which commands that price nothing should not pay.

    bare = model.rpartition("/")[2]
    places: list[tuple[str, dict[str, Any]]] = [(model, {"provider_api_url": url})]
    if bedrock := _BEDROCK_NAME.match(bare):
        places += [(bare, {"provider_id": "aws"}), (bedrock[1], {})]
    for name, place in (*places, (model, {}), (bare, {})):
        with suppress(LookupError):
            found = genai_prices.calc_price(genai_prices.Usage(), name, **place)
            return ListPrice(**_rates(found.model_price, 0), listing=found.model)
    return None


def _rates(listed: Any, input_tokens: int) -> dict[str, Any]:
    from genai_prices.types import calc_unit_price

    rates = {"input": 0.0, "output": 0.0, "per_request": float(listed.requests_kcount or 0) / 1000}
    for name in ("input", "output", "cache_read", "cache_write", "cache_write_1h"):
        if (rate := getattr(listed, f"{name}_mtok")) is not None:
            rates[name] = float(calc_unit_price(rate, 1, input_tokens, 1))
    return rates
