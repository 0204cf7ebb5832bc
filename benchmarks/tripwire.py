"""What the tripwire saves, in simulation: the real policy and sensor, with invented hosts and replies.

python -m benchmarks.tripwire [saving | wobble]
"""

import math
import sys
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product
from random import Random
from statistics import median

from benchmarks.answers import RealDaemon, RealRoute
from benchmarks.tables import header, row
from detectors.conversation import Prompt, Reply, Turn
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.tripwire.sensor import BUDGET_SHARE, TURNS_PER_CYCLE, Sensor
from tests.support.hosts import Host

REPLAY, TINY_CALL = 0.01, 0.01 / 300  # Dollars.
DEPLOYMENTS, HIT = 6, range(0, 60, 6)
WORLDS, BRANCHES, TARGET = 5, 4, 2 * HOUR
USUAL, OTHER = Reply('{"queue": "billing"}'), Reply('{"queue": "sales"}')
PROMPTS = [Prompt((Turn("user", f"Which queue takes ticket {number}?"),)) for number in range(500)]


def replies(other_in_100):
    return [OTHER] * other_in_100 + [USUAL] * (100 - other_in_100)


@dataclass
class Customer:
    """60 watches on 6 deployments, of which one is simulated. Its answers waver in 3% of replies."""

    dollars: float
    host: Host | None  # None for no tripwire.
    seed: int
    sensor: Sensor = field(default_factory=Sensor)
    trips: int = 0
    surged: int = 0  # Replays while a trip was being looked into.

    def __post_init__(self):
        ranks, steady = [1 / (rank + 5) for rank in range(60)], dict.fromkeys(PROMPTS, replies(3))
        routes = [
            RealRoute(f"d{place % DEPLOYMENTS}", 3e6 * rank / sum(ranks), REPLAY, replies=steady)
            for place, rank in enumerate(ranks)
        ]
        self.daemon = RealDaemon(routes, Settings(self.dollars / 31, carries_over=True), self.seed, only=HIT)

    def run(self, seconds, turns=1):
        """`turns` is how often in a cycle the tripwire has one."""
        daemon = self.daemon
        affordable = BUDGET_SHARE * daemon.settings.daily_cap / DEPLOYMENTS / 24 / TINY_CALL
        for _ in range(round(seconds / HOUR * turns)):
            states, before = daemon.jobs[0].pool.watches.values(), daemon.replays
            surging = any(state.case and state.case.tripped for state in states)
            daemon.run(HOUR / turns)
            self.surged += surging * (daemon.replays - before)
            if self.host:
                self.host.day = int(daemon.now // DAY)
                calls, trip = self.host.take_turn(self.sensor, 1 / turns, daemon.now, affordable)
                daemon.spent[self.host.day] += round(calls * TINY_CALL * DEPLOYMENTS * 1e6)
                if trip:
                    self.trips += 1
                    daemon.trip("d0", trip)

    @property
    def spent(self):
        daemon = self.daemon
        return daemon.spent.total() / 1e6 + daemon.spent_elsewhere * daemon.now / HOUR


def in_each_reply(rng):
    return dict.fromkeys(PROMPTS, replies(23))


def in_some_requests(rng):
    return {prompt: replies(97 if rng.random() < 20 / 94 else 3) for prompt in PROMPTS}


def minutes_to_page(world, change, branch):
    """And what the day after the change cost."""
    daemon = world.daemon
    shared = {id(each): each for each in (daemon.routes[0].replies, *PROMPTS)}
    world = deepcopy(world, shared)
    daemon = world.daemon
    daemon.rng = rng = Random(f"{world.seed} {branch}")
    world.run(rng.randrange(24) * HOUR)
    world.run(rng.randrange(1, TURNS_PER_CYCLE + 1) * HOUR / TURNS_PER_CYCLE, TURNS_PER_CYCLE)
    start, spent, earlier = daemon.now, world.spent, len(daemon.pages)
    for watch in HIT:
        daemon.routes[watch].replies = change(rng)
    if world.host:
        world.host.change, world.host.version = 0.5, branch
    world.run(4 * HOUR, TURNS_PER_CYCLE)
    world.run(20 * HOUR)
    pages = (time for time, page in daemon.pages[earlier:] if page.cause == "upstream")
    return (next(pages, math.inf) - start) / 60, world.spent - spent


def saving():
    header("a month", "tripwire", "day", "20 points of answers", "in 2 hours", "median minutes", "that day")
    cases = [(60, "log probabilities", 45), (60, "ties", 45), (60, "log probabilities", 28), (60, "none", 45)]
    cases += [(dollars, "none", 14) for dollars in (600, 2400)]
    for dollars, method, day in cases:
        hosts = (Host(seed, method != "ties") if method != "none" else None for seed in range(WORLDS))
        worlds = [Customer(dollars, host, seed) for seed, host in enumerate(hosts)]
        for world in worlds:
            world.run(day * DAY)
        for change in (in_each_reply, in_some_requests):
            runs = [minutes_to_page(world, change, branch) for world in worlds for branch in range(BRANCHES)]
            minutes, cost = zip(*runs, strict=True)
            met = f"{sum(each <= TARGET / 60 for each in minutes)} of {len(runs)}"
            name = change.__name__.replace("_", " ")
            row(f"${dollars:,}", method, day, name, met, f"{median(minutes):.0f}", f"${median(cost):.2f}")


def wobble(days=180):
    """All six deployments are taken to fare as this one does."""
    header("tripwire", "daily wobble", f"false trips in {days} days", "their share of $60 a month", "pages")
    for method, size in product(("log probabilities", "ties"), (0.05, 0.15, 0.4)):
        (world := Customer(60, Host(0, method != "ties", wobble=size), 0)).run(days * DAY)
        extra = world.surged * REPLAY * DEPLOYMENTS
        row(method, size, world.trips, f"{extra / (60 * days / 31):.1%}", len(world.daemon.pages))


if __name__ == "__main__":
    for part in (saving, wobble):
        if sys.argv[1:] in ([], [part.__name__]):
            part()
