"""What a probe costs. Only tokens are stored, so another unit or price applies as soon as it is set."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from statistics import fmean

from detectors.policy.budget import Allocation, Demand, allocate
from detectors.policy.settings import Settings
from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.logs.exchange import Exchange
from monitor.probes.grader import Grader
from monitor.providers.answer import Usage
from monitor.providers.costs import estimate_input_tokens, estimate_tokens, known_price
from monitor.routes.destination import NotReplayed, destination
from monitor.routes.streams import served_of
from monitor.store.tables import Probe, Watch

_UNKNOWN_REPLY_TOKENS = 300
_TINY_CALL = Usage(20, 4)
_SMOOTHING = 0.2


def expected_usage(exchange: Exchange) -> Usage:
    answer = exchange.answer
    if answer and answer.usage and answer.usage.tokens:
        # Not its cache reads: a replay comes too seldom to find its prompt cached.
        return Usage(answer.usage.input_tokens, answer.usage.output_tokens)
    output = estimate_tokens(answer.reply.content) if answer else _UNKNOWN_REPLY_TOKENS
    return Usage(estimate_input_tokens(exchange.request), min(output, exchange.prompt.max_tokens or output))


@dataclass(frozen=True)
class Tariff:
    """What replays of one route to one deployment cost, with their grading."""

    route: str
    endpoint: Endpoint
    model: str
    in_dollars: bool
    grader: Grader

    def of(self, input_tokens: float, output_tokens: float) -> float:
        usage = Usage(round(input_tokens), round(output_tokens))
        calls = [(self.endpoint, self.model, usage), *self.grader.calls(self.route, usage)]
        if not self.in_dollars:
            return sum(usage.tokens for _, _, usage in calls)
        return sum(known_price(endpoint, model).cost(usage) for endpoint, model, usage in calls)

    def of_tiny_call(self) -> float:
        """One of the tripwire's, before any has been billed."""
        return (
            known_price(self.endpoint, self.model).cost(_TINY_CALL) if self.in_dollars else _TINY_CALL.tokens
        )

    def of_probe(self, probe: Probe) -> float:
        return self.of(probe.input_tokens, probe.output_tokens) * probe.surcharge

    def mean_of(self, exchanges: Iterable[Exchange]) -> float:
        return fmean(
            self.of(usage.input_tokens, usage.output_tokens) for usage in map(expected_usage, exchanges)
        )

    def learn(self, probe: Probe, usage: Usage, spent: float) -> None:
        """Follow what the provider really bills."""
        probe.input_tokens += _SMOOTHING * (usage.input_tokens - probe.input_tokens)
        probe.output_tokens += _SMOOTHING * (usage.output_tokens - probe.output_tokens)
        if expected := self.of(usage.input_tokens, usage.output_tokens):
            probe.surcharge += _SMOOTHING * (spent / expected - probe.surcharge)


class Tariffs:
    """Every watch's tariff, and the share of the budget that follows from it."""

    def __init__(self, config: Config, settings: Settings, grader: Grader) -> None:
        self._config = config
        self._settings = settings
        self._grader = grader
        # Each round asks about every watch of the installation.
        self._destination = lru_cache(maxsize=4096)(partial(destination, config))
        self._route = lru_cache(maxsize=4096)(config.route)

    def of(self, watch: Watch) -> Tariff | NotReplayed:
        endpoint = self._destination(watch.route, served_of(watch), watch.redacted_under)
        if isinstance(endpoint, NotReplayed):
            return endpoint
        if endpoint.name != watch.endpoint:
            return NotReplayed(f"its requests now count for the same route on {endpoint.name}")
        return Tariff(watch.route, endpoint, watch.model, self._config.replay.budget.in_dollars, self._grader)

    def allocation(self, watches: Iterable[Watch]) -> Allocation:
        """The budget, shared among those of the installation's watches that can be replayed."""
        demands = [
            Demand(watch.id, watch.requests_per_day, self._route(watch.route).priority, watch.replay_cost)
            for watch in watches
            if watch.replay_cost is not None and isinstance(self.of(watch), Tariff)
        ]
        return allocate(self._settings, demands)
