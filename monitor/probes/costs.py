"""What a probe costs. Only tokens are stored, so another unit or price applies as soon as it is set."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.judge.prompts import expected_tokens
from monitor.logs.exchange import Exchange
from monitor.providers.answer import Usage
from monitor.providers.costs import estimate_input_tokens, estimate_tokens, known_price
from monitor.routes.permissions import may_judge
from monitor.store.tables import Probe

_UNKNOWN_REPLY_TOKENS = 300
_SMOOTHING = 0.2


def expected_usage(exchange: Exchange) -> Usage:
    answer = exchange.answer
    if answer and answer.usage and answer.usage.tokens:
        # Not its cache reads: a replay comes too seldom to find its prompt cached.
        return Usage(answer.usage.input_tokens, answer.usage.output_tokens)
    output = estimate_tokens(answer.reply.content) if answer else _UNKNOWN_REPLY_TOKENS
    return Usage(estimate_input_tokens(exchange.request), min(output, exchange.prompt.max_tokens or output))


def refuse_unpriced_judge(config: Config) -> None:
    if config.judge and config.replay.budget.in_dollars:
        known_price(config.endpoint(config.judge.endpoint), config.judge.model)


@dataclass(frozen=True)
class Tariff:
    """One watch's costs, with the judge's votes."""

    config: Config
    route: str
    endpoint: Endpoint
    model: str
    in_dollars: bool

    @classmethod
    def under(cls, config: Config, route: str, endpoint: Endpoint, model: str) -> "Tariff":
        return cls(config, route, endpoint, model, config.replay.budget.in_dollars)

    def of(self, input_tokens: float, output_tokens: float) -> float:
        config, usage = self.config, Usage(round(input_tokens), round(output_tokens))
        calls = [(self.endpoint, self.model, usage)]
        if config.judge and may_judge(config, self.route):
            votes = expected_tokens(config.judge, usage.input_tokens, usage.output_tokens)
            calls.append((config.endpoint(config.judge.endpoint), config.judge.model, votes))
        if not self.in_dollars:
            return sum(usage.tokens for _, _, usage in calls)
        return sum(known_price(endpoint, model).cost(usage) for endpoint, model, usage in calls)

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
