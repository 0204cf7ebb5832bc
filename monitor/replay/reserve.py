"""Reserving a call's worst case before it is sent, and charging what it cost."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from cachetools import TTLCache

from monitor.config.endpoints import Endpoint
from monitor.providers import costs
from monitor.providers.answer import Answer, Usage
from monitor.providers.prices import SURCHARGED_TIERS, ModelPrice
from monitor.replay.budget import Budget
from monitor.replay.outcome import Failure
from monitor.replay.request import HttpCall

_A_DAY = 86_400
_NOTHING = Usage(0, 0)


class WaitingBudget:
    """A budget that waits, where only the calls in flight stand in the way of a reservation."""

    def __init__(self, budget: Budget) -> None:
        self.in_dollars = budget.in_dollars
        self._budget = budget
        self._in_flight = 0
        self._settled = threading.Condition()

    def reserve(self, amount: float) -> Any:
        with self._settled:
            while (ticket := self._budget.reserve(amount)) is None and self._in_flight:
                self._settled.wait()
            self._in_flight += ticket is not None
            return ticket

    def settle(self, ticket: Any, spent: float) -> None:
        try:
            self._budget.settle(ticket, spent)
        finally:
            with self._settled:
                self._in_flight -= 1
                self._settled.notify_all()


class LossLimit:
    """What one batch may pay for attempts that bring no reply.

    Any call in flight may yet be lost, so it counts at its worst case until it ends.
    """

    def __init__(self, limit: float) -> None:
        self.used_up_by: Failure | None = None
        self._limit = limit
        self._lost = 0.0
        self._in_flight: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def risking(self, amount: float) -> Iterator[None]:
        """Waits until the amount fits under the limit, or no other call is in flight."""
        with self._changed:
            while self._in_flight and self._lost + sum(self._in_flight) + amount > self._limit:
                self._changed.wait()
            self._in_flight.append(amount)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(amount)
                self._changed.notify_all()

    def add(self, lost: float, failure: Failure | None) -> None:
        with self._changed:
            self._lost += lost
            if lost and self._lost >= self._limit:
                self.used_up_by = self.used_up_by or failure


class CostMeter:
    """What to reserve for a call to one endpoint, and what to charge for its reply.

    A provider can bill what no request shows: a gateway's own prompt, tokens beyond the cap, an account's
    default tier. Whatever a model has billed so within a day is added to its later reservations.
    """

    def __init__(self, endpoint: Endpoint, in_dollars: bool) -> None:
        self._endpoint = endpoint
        self._in_dollars = in_dollars
        self._unforeseen: TTLCache[str, Usage] = TTLCache(1024, _A_DAY)
        self._lock = threading.Lock()

    def worst_case(self, model: str, call: HttpCall) -> float:
        with self._lock:
            extra = self._unforeseen.get(model, _NOTHING)
        most = costs.most_usage(call.api, call.body, call.most_output, extra)
        if not self._in_dollars:
            return most.tokens
        uncached = replace(most, cache_write_tokens=0, cache_write_1h_tokens=0)
        return max(
            price.cost(replace(usage, tier=tier))
            for price in self._prices(model, call).values()
            for usage in (most, uncached)
            for tier in {None, most.tier, extra.tier}
        )

    def charge(self, model: str, call: HttpCall, answer: Answer) -> tuple[Usage, float | None, float]:
        """What the reply used, its cost in dollars if that is known, and its cost in the budget's unit."""
        most = costs.most_usage(call.api, call.body, call.most_output, _NOTHING)
        usage = charged = _completed(answer, call, most)
        if answer.reply.reasoned and not (answer.usage and answer.usage.output_tokens):
            charged = replace(usage, output_tokens=most.output_tokens)  # No estimate sees hidden reasoning.
        self._note_unforeseen(model, usage, most)
        prices = self._prices(model, call)
        served = [price for name, price in prices.items() if name == answer.served_model] or prices.values()
        dollars = max((price.cost(charged) for price in served), default=None)
        return usage, dollars, dollars if self._in_dollars and dollars is not None else charged.tokens

    def _prices(self, model: str, call: HttpCall) -> dict[str, ModelPrice]:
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


def _completed(answer: Answer, call: HttpCall, most: Usage) -> Usage:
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
