"""What to reserve for a call, and what to charge for its reply."""

import threading
from dataclasses import dataclass, replace

from cachetools import TTLCache

from monitor.config.endpoints import Endpoint
from monitor.config.prices import SURCHARGED_TIERS, Price
from monitor.providers import costs
from monitor.providers.answer import Answer, Usage
from monitor.replay.outgoing import Outgoing

_A_DAY = 86_400
_NOTHING = Usage(0, 0)


@dataclass(frozen=True, slots=True)
class Bill:
    usage: Usage
    dollars: float | None
    amount: float  # In the budget's unit.


class Meter:
    """One endpoint's.

    A provider can bill what no request shows: a gateway's own prompt, tokens beyond the cap, an account's
    default tier. Whatever a model has billed so within a day is added to its later reservations.
    """

    def __init__(self, endpoint: Endpoint, in_dollars: bool) -> None:
        self._endpoint = endpoint
        self._in_dollars = in_dollars
        self._unforeseen: TTLCache[str, Usage] = TTLCache(1024, _A_DAY)
        self._lock = threading.Lock()

    def worst_case(self, model: str, call: Outgoing) -> float:
        with self._lock:
            extra = self._unforeseen.get(model, _NOTHING)
        most = costs.most_usage(call.body, call.most_output, extra)
        if not self._in_dollars:
            return most.tokens
        uncached = replace(most, cache_write_tokens=0, cache_write_1h_tokens=0)
        return max(
            price.cost(replace(usage, tier=tier))
            for price in self._prices(model, call).values()
            for usage in (most, uncached)
            for tier in {None, most.tier, extra.tier}
        )

    def bill(self, model: str, call: Outgoing, answer: Answer) -> Bill:
        most = costs.most_usage(call.body, call.most_output, _NOTHING)
        usage = charged = _completed(answer, call, most)
        if answer.reply.reasoned and not (answer.usage and answer.usage.output_tokens):
            charged = replace(usage, output_tokens=most.output_tokens)  # No estimate sees hidden reasoning.
        self._note_unforeseen(model, usage, most)
        prices = self._prices(model, call)
        served = [price for name, price in prices.items() if name == answer.served_model] or prices.values()
        dollars = max((price.cost(charged) for price in served), default=None)
        return Bill(usage, dollars, dollars if self._in_dollars and dollars is not None else charged.tokens)

    def _prices(self, model: str, call: Outgoing) -> dict[str, Price]:
        """Of the model, and of those that the request lets a router fall back on."""
        others = call.body.get("models")
        names = map(str, (model, *(others if isinstance(others, list) else ())))
        return {name: price for name in names if (price := costs.price_of(self._endpoint, name))}

    def _note_unforeseen(self, model: str, usage: Usage, most: Usage) -> None:
        unasked = usage.tier != most.tier and usage.tier in SURCHARGED_TIERS
        with self._lock:
            known = self._unforeseen.get(model, _NOTHING)
            extra = Usage(
                max(known.input_tokens, usage.input_tokens - most.input_tokens),
                max(known.output_tokens, usage.output_tokens - most.output_tokens),
                tier=usage.tier if unasked else known.tier,
            )
            if unasked or usage.input_tokens > most.input_tokens or usage.output_tokens > most.output_tokens:
                self._unforeseen[model] = extra


def _completed(answer: Answer, call: Outgoing, most: Usage) -> Usage:
    """What the provider leaves out, or reports as zero, must not make a replay look cheap."""
    said = answer.usage or _NOTHING
    if not said.input_tokens:
        guess = costs.estimate_input_tokens(call.body)
        written = guess if b'"cache_control"' in call.payload else 0
        said = replace(said, input_tokens=guess, cache_write_tokens=written)
    for_an_hour = said.cache_write_tokens if most.cache_write_1h_tokens else 0
    return replace(
        said,
        output_tokens=said.output_tokens or costs.estimate_tokens(answer.reply.content),
        cache_write_1h_tokens=said.cache_write_1h_tokens or for_an_hour,
        tier=said.tier or most.tier,
        regional=most.regional,
    )
