"""From a sample of the logs to the projected bill, and to the routes that the simulator runs."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from detectors.checks import score
from detectors.observation import MEANINGS, Metric
from detectors.policy.budget import Allocation, Share, most_daily_replays
from detectors.policy.pool import POOL_SIZE
from detectors.policy.settings import DAY, Settings
from detectors.policy.simulation.forecast import Drop, Forecast
from detectors.policy.simulation.route import SimulatedRoute, allocation_of
from detectors.policy.thresholds import FLOOR_CALM, RESERVE, SURGE_ROUNDS_PER_CYCLE, WARM_REPLIES
from detectors.policy.time_to_page import HORIZON, Coverage, delay
from detectors.tripwire.sensor import BUDGET_SHARE, LAPS_PER_CYCLE, METHODS
from monitor.clock import utc_now
from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.config.replay import DAYS_A_MONTH
from monitor.errors import UserError
from monitor.judge.grader import JudgeGrader
from monitor.probes.costs import Tariff
from monitor.routes.streams import Stream, WatchKey
from monitor.store.intake import IntakeState
from monitor.tools.cores import SECONDS_ALONE, on_every_core

ASSUMED_REQUESTS_PER_DAY = 10_000
_SHORTEST_SPAN = timedelta(seconds=2)
_SCORED = 200  # Replies from which a route's pass rate is estimated.
_ASSUMED_PASS_RATE = 0.85
_USUAL_ANSWERS = 0.95  # The share of replays that give their probe's usual answer while nothing changes.
_CYCLES_TO_TRIP = 1 / 3  # For a plain change, when the tripwire has all its calls.
_LEAST_COST = 1e-4  # Free models still need a cap above zero.


@dataclass(frozen=True)
class Workload:
    """One watch that can be replayed."""

    key: WatchKey
    route: SimulatedRoute  # Its traffic, its pass rate, and its cost in the budget's unit.
    tokens: float  # Of one replay, with its judging.
    dollars: float | None  # Likewise; None if a model has no known price.
    tiny_call: float  # One of the tripwire's, in the budget's unit.


@dataclass(frozen=True)
class WatchPlan:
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
class ProjectedBill:
    watches: list[WatchPlan]
    warm_up: Cost
    calm_month: Cost  # Surges come on top, up to the cap,
    tripwires: float  # and so do these, in the budget's unit and for a day.

    @property
    def warm_up_seconds(self) -> float:
        return max(watch.warm_up for watch in self.watches)


def requests_per_day(streams: Sequence[Stream]) -> float | None:
    """The rate of the sampled records, if their times tell it."""
    exchanges = [entry.exchange for stream in streams for entry in stream.entries]
    span = IntakeState().span(exchanges, utc_now())
    return len(exchanges) * (timedelta(days=1) / span) if span >= _SHORTEST_SPAN else None


def survey(streams: Sequence[Stream], config: Config, daily_requests: float | None = None) -> list[Workload]:
    daily_requests = daily_requests or requests_per_day(streams) or ASSUMED_REQUESTS_PER_DAY
    per_entry = daily_requests / sum(len(stream.entries) for stream in streams)
    watched = ((stream, stream.destination(config)) for stream in streams[: config.replay.max_watches])
    return [
        _workload(config, stream, endpoint, per_entry * len(stream.entries))
        for stream, endpoint in watched
        if isinstance(endpoint, Endpoint) and stream.replayable
    ]


def _workload(config: Config, stream: Stream, endpoint: Endpoint, traffic: float) -> Workload:
    key, exchanges = stream.key, [entry.exchange for entry in stream.replayable]
    tariff = Tariff(key.route, endpoint, key.model, config.replay.budget.in_dollars, JudgeGrader(config))
    answered = [(entry, answer) for entry in stream.entries if (answer := entry.exchange.answer)]
    passes = [not score(e.checklist, answer.reply).observation.failed for e, answer in answered[-_SCORED:]]
    distinct = len({exchange.prompt.turns for exchange in exchanges})
    route = SimulatedRoute(
        deployment=f"{key.endpoint}/{key.model}",
        traffic=traffic,
        cost=tariff.mean_of(exchanges),
        priority=config.route(key.route).priority,
        # A sample without a failure does not prove that there are none, and a drop needs room to fall.
        pass_rate=max((sum(passes) + _ASSUMED_PASS_RATE * 4) / (len(passes) + 4), 0.3),
        distinct=distinct if 2 * distinct <= len(exchanges) else None,
        logs_replies=bool(answered),
    )
    tokens, dollars = replace(tariff, in_dollars=False).mean_of(exchanges), None
    with suppress(UserError):  # A model has no known price.
        dollars = replace(tariff, in_dollars=True).mean_of(exchanges)
    return Workload(key, route, tokens, dollars, tariff.of_tiny_call())


def delays(
    routes: Sequence[SimulatedRoute],
    hit: Sequence[int],
    settings: Settings,
    drops: Sequence[Drop],
    limit: float = HORIZON,
) -> list[float]:
    """Seconds to a page. For one watch this is the figure that `status` gives, once its baseline is deep."""
    if len(hit) > 1:
        simulate = partial(Forecast(routes, hit, settings).delay, limit=limit)
        # A large drop is quick to simulate, so the slow ones are left for when all cores work.
        found = dict(on_every_core(simulate, sorted(drops, reverse=True), lambda _: SECONDS_ALONE))
        return [found[drop] for drop in drops]
    route, allocation = routes[hit[0]], allocation_of(routes, settings)
    share = allocation.shares[hit[0]]
    daily = share.per_cycle * settings.cycles_per_day * _granted(allocation, settings)
    coverage = Coverage(daily, share.sampled_per_day * route.logs_replies, route.pass_rate).settled(settings)
    return [delay(coverage, size, allocation.threshold, settings, trip) for size, trip in drops]


def answer_delays(
    routes: Sequence[SimulatedRoute], hit: Sequence[int], settings: Settings, drops: Sequence[Drop]
) -> list[float]:
    """For a change of answers, which only replays can show."""
    routes = [replace(route, logs_replies=False, pass_rate=_USUAL_ANSWERS) for route in routes]
    proven = replace(settings, min_rate_drop=settings.min_answers_drop * MEANINGS[Metric.ANSWERS].proven_part)
    found = delays(routes, hit, proven, drops)
    return [
        wait if drop.size > settings.min_answers_drop else math.inf
        for drop, wait in zip(drops, found, strict=True)
    ]


def cap_for(
    routes: Sequence[SimulatedRoute], hit: Sequence[int], settings: Settings, drop: float, wanted: float
) -> float | None:
    """The smallest daily cap, to within about a quarter, that pages in time. None if no budget does."""

    def suffices(cap: float) -> bool:
        return delays(routes, hit, replace(settings, daily_cap=cap), [Drop(drop)], wanted)[0] <= wanted

    one_each = max(sum(route.cost for route in routes), _LEAST_COST) / (1 - RESERVE)
    most = max(most_daily_replays(settings), (settings.per_cycle or 0) * settings.cycles_per_day)
    low, high = one_each, one_each * most
    if not suffices(high):
        return None
    while high > 1.25 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high


def _granted(allocation: Allocation, settings: Settings) -> float:
    """A fixed `per_cycle` can ask for more than the cap gives."""
    asked = allocation.spending * settings.cycles_per_day
    return min(settings.daily_cap * (1 - FLOOR_CALM) / asked, 1) if asked else 1


def bill(workloads: Sequence[Workload], config: Config) -> ProjectedBill:
    """Quick: it simulates nothing."""
    settings = config.policy()
    allocation = allocation_of([workload.route for workload in workloads], settings)
    shares, granted = allocation.shares, _granted(allocation, settings)
    watches = [_watch_plan(workload, shares[i], granted, settings) for i, workload in enumerate(workloads)]
    return ProjectedBill(
        watches,
        _cost(workloads, [watch.probes * WARM_REPLIES for watch in watches]),
        _cost(workloads, [watch.replays_per_day * DAYS_A_MONTH for watch in watches]),
        _tripwires(workloads, settings)[0] if config.replay.tripwire else 0,
    )


def _tripwires(workloads: Sequence[Workload], settings: Settings) -> tuple[float, float]:
    """Their cost in a day, and the share of their calls that this is. By the dearer method."""
    one_each = sum({workload.route.deployment: workload.tiny_call for workload in workloads}.values())
    wanted = one_each * LAPS_PER_CYCLE * METHODS["ties"].prompts * settings.cycles_per_day
    cost = min(wanted, BUDGET_SHARE * settings.daily_cap)
    return cost, cost / wanted if wanted else 1


def seconds_to_trip(workloads: Sequence[Workload], settings: Settings) -> float:
    return _CYCLES_TO_TRIP * settings.every / _tripwires(workloads, settings)[1]


def _watch_plan(workload: Workload, share: Share, granted: float, settings: Settings) -> WatchPlan:
    probes = min(share.panel_size, workload.route.distinct or share.panel_size)
    daily = share.per_cycle * settings.cycles_per_day * granted
    days = probes * WARM_REPLIES / daily
    # A warm-up that fits in one day's budget is not paced.
    warm_up = days * DAY if days > 1 else WARM_REPLIES * settings.every / SURGE_ROUNDS_PER_CYCLE
    return WatchPlan(workload, probes, daily, warm_up)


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
