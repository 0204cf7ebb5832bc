"""From a sample of the logs to the projected bill, and to the routes that the simulator runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from detectors.checks import score
from detectors.policy.budget import RESERVE, Demand, Share, allocate
from detectors.policy.pacing import SURGE_ROUNDS_PER_CYCLE
from detectors.policy.pool import POOL_SIZE
from detectors.policy.settings import DAY, WARM_REPLIES, Settings
from detectors.policy.simulation.route import Route
from monitor.clock import utc_now
from monitor.config import Config
from monitor.config.replay import DAYS_A_MONTH, policy_settings
from monitor.judge.prompts import expected_tokens
from monitor.logs.exchange import Exchange
from monitor.panel.probes import expected_cost, expected_judging_cost, expected_usage
from monitor.replay.costs import price_of
from monitor.traffic.state import IntakeState
from monitor.traffic.streams import Stream, WatchKey

ASSUMED_REQUESTS_PER_DAY = 10_000
_SHORTEST_SPAN = timedelta(seconds=2)
_SCORED = 200  # Replies from which a route's pass rate is estimated.
_ASSUMED_PASS_RATE = 0.85


@dataclass(frozen=True)
class Workload:
    """One watch that can be replayed."""

    key: WatchKey
    route: Route  # Its traffic, pass rate and cost in the budget's unit, as the simulator takes them.
    tokens: float  # Of one replay, with its judging.
    dollars: float | None  # Likewise; None if a model has no known price.


@dataclass(frozen=True)
class Line:
    workload: Workload
    probes: int
    replays_per_day: float
    warm_up: float  # Seconds.


@dataclass(frozen=True)
class Cost:
    replays: float
    tokens: float
    dollars: float | None


@dataclass(frozen=True)
class Bill:
    lines: list[Line]
    warm_up: Cost
    calm_month: Cost  # Surges come on top, up to the cap.


def requests_per_day(streams: Sequence[Stream]) -> float | None:
    """The rate of the sampled records, if their times tell it."""
    exchanges = [entry.exchange for stream in streams for entry in stream.entries]
    span = IntakeState().span(exchanges, utc_now())
    return len(exchanges) * (timedelta(days=1) / span) if span >= _SHORTEST_SPAN else None


def survey(streams: Sequence[Stream], config: Config, daily_requests: float | None = None) -> list[Workload]:
    daily_requests = daily_requests or requests_per_day(streams) or ASSUMED_REQUESTS_PER_DAY
    per_entry = daily_requests / sum(len(stream.entries) for stream in streams)
    return [
        _workload(stream, config, per_entry * len(stream.entries))
        for stream in streams[: config.replay.max_watches]
        if stream.key.endpoint and stream.replayable and not config.route(stream.key.route).numbers_only
    ]


def _workload(stream: Stream, config: Config, traffic: float) -> Workload:
    key, exchanges = stream.key, [entry.exchange for entry in stream.replayable]
    answered = [(entry, answer) for entry in stream.entries if (answer := entry.exchange.answer)]
    passes = [not score(e.checklist, answer.reply).observation.failed for e, answer in answered[-_SCORED:]]
    distinct = len({exchange.prompt.turns for exchange in exchanges})
    route = Route(
        deployment=f"{key.endpoint}/{key.model}",
        traffic=traffic,
        cost=fmean(
            expected_cost(config, key.endpoint, exchange) + expected_judging_cost(config, key.route, exchange)
            for exchange in exchanges
        ),
        priority=config.route(key.route).priority,
        # A sample without a failure does not prove that there are none, and a drop needs room to fall.
        pass_rate=max((sum(passes) + _ASSUMED_PASS_RATE * 4) / (len(passes) + 4), 0.3),
        distinct=distinct if 2 * distinct <= len(exchanges) else None,
        logs_replies=bool(answered),
    )
    return Workload(key, route, *_tokens_and_dollars(key, exchanges, config))


def _tokens_and_dollars(
    key: WatchKey, exchanges: Sequence[Exchange], config: Config
) -> tuple[float, float | None]:
    """The mean of one replay and, on a judged route, of the judge's votes on it."""
    replays = [expected_usage(exchange) for exchange in exchanges]
    calls = [(price_of(config.endpoint(key.endpoint), key.model), replays)]
    if (judge := config.judge) and config.is_judged(key.route):
        votes = [expected_tokens(judge, usage.input_tokens, usage.output_tokens) for usage in replays]
        calls.append((price_of(config.endpoint(judge.endpoint), judge.model), votes))
    tokens = sum(fmean(usage.tokens for usage in usages) for _, usages in calls)
    dollars = [fmean(map(price.cost, usages)) for price, usages in calls if price]
    return tokens, sum(dollars) if len(dollars) == len(calls) else None


def bill(workloads: Sequence[Workload], config: Config) -> Bill:
    """Quick: it simulates nothing."""
    settings = policy_settings(config.replay, config.paging)
    demands = [Demand(i, w.route.traffic, w.route.priority, w.route.cost) for i, w in enumerate(workloads)]
    shares = allocate(settings, demands).shares
    # A fixed `per_cycle` can ask for more than the cap gives.
    asked = sum(share.per_cycle * share.cost for share in shares.values()) * settings.cycles_per_day
    granted = min(settings.daily_cap * (1 - RESERVE / 2) / asked, 1) if asked else 1
    lines = [_line(workload, shares[i], granted, settings) for i, workload in enumerate(workloads)]
    return Bill(
        lines,
        _cost(workloads, [line.probes * WARM_REPLIES for line in lines]),
        _cost(workloads, [line.replays_per_day * DAYS_A_MONTH for line in lines]),
    )


def _line(workload: Workload, share: Share, granted: float, settings: Settings) -> Line:
    probes = min(share.panel_size, workload.route.distinct or share.panel_size)
    daily = share.per_cycle * settings.cycles_per_day * granted
    days = probes * WARM_REPLIES / daily
    # A warm-up that fits in one day's budget is not paced.
    warm_up = days * DAY if days > 1 else WARM_REPLIES * settings.every / SURGE_ROUNDS_PER_CYCLE
    return Line(workload, probes, daily, warm_up)


def _cost(workloads: Sequence[Workload], replays: Sequence[float]) -> Cost:
    pairs = list(zip(workloads, replays, strict=True))
    priced = [w.dollars * count for w, count in pairs if w.dollars is not None]
    dollars = math.fsum(priced) if len(priced) == len(pairs) else None
    return Cost(sum(replays), sum(w.tokens * count for w, count in pairs), dollars)


def scopes(workloads: Sequence[Workload]) -> dict[str, list[int]]:
    """Where a drop is tried: on the busiest deployment, and on a route of middling traffic alone."""
    deployments: dict[str, list[int]] = {}
    for place, workload in enumerate(workloads):
        deployments.setdefault(workload.route.deployment, []).append(place)
    busiest = max(deployments.values(), key=lambda places: sum(workloads[i].route.traffic for i in places))
    middling = (len(workloads) - 1) // 2
    key = workloads[middling].key
    alone = {f"only {key.route} on {key.model}": [middling]}
    if len(busiest) == 1:
        return alone
    return {f"all routes on {workloads[busiest[0]].key.model}": busiest[:POOL_SIZE]} | alone
