"""How soon the real policy pages in simulation, and at what cost."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from random import Random
from statistics import median

from benchmarks.tables import header, row
from detectors.findings import Finding
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import INTAKE_EVERY, SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute

CUSTOMER = Settings(daily_cap=300 / 31, carries_over=True)
WORLDS, BRANCHES = 4, 5


def customer(seed: int, settings: Settings = CUSTOMER, days: int = 14, logs: bool = True) -> SimulatedDaemon:
    """60 watches on 6 deployments. Traffic falls off with rank. Only one deployment's logs are drawn."""
    ranks = [1 / (rank + 5) for rank in range(60)]
    routes = [SimulatedRoute(f"d{i % 6}", 3e6 * rank / sum(ranks), cost=0.01) for i, rank in enumerate(ranks)]
    daemon = SimulatedDaemon(routes, settings, seed)
    daemon.run((days - 1) * DAY)
    for route in routes[::6]:
        route.logs_replies = logs
    daemon.run(DAY)
    return daemon


def page_after(
    daemon: SimulatedDaemon, fault: Callable[[SimulatedDaemon], None], limit: float
) -> tuple[float, Finding | None]:
    start = daemon.now
    fault(daemon)
    time, page = daemon.next_page(limit)
    return time - start, page


def drop_deployment(daemon: SimulatedDaemon) -> None:
    for route in daemon.routes[::6]:
        route.drop = 0.1


def break_json(daemon: SimulatedDaemon) -> None:
    daemon.routes[0].broken = 0.5


def real_customer() -> None:
    cases = [
        ("10 points across a deployment, at 10:00", 10, drop_deployment, 3 * HOUR),
        ("the same at 20:00", 20, drop_deployment, 3 * HOUR),
        ("the same at 23:00", 23, drop_deployment, 3 * HOUR),
        ("half of one busy route's JSON breaks, at 23:00", 23, break_json, HOUR / 4),
    ]
    worlds = [customer(seed) for seed in range(WORLDS)]
    dearest = max(max(world.spent.values()) for world in worlds)
    header("fault", "median minutes", "slowest", "paged as upstream within the target")
    for name, hour, fault, target in cases:
        results = []
        for world in map(deepcopy, worlds):
            world.run((hour - 0.1) * HOUR)
            world.intake_every = INTAKE_EVERY
            world.run(0.1 * HOUR + 1)  # The fault comes just after an intake.
            for branch in range(BRANCHES):
                daemon = deepcopy(world)
                daemon.rng = Random(f"{world.rng.random()} {branch}")
                results.append(page_after(daemon, fault, 8 * HOUR))
                dearest = max(dearest, *daemon.spent.values())
        met = sum(
            page is not None and page.cause == "upstream" and delay <= target for delay, page in results
        )
        minutes = [delay / 60 for delay, _ in results]
        row(name, f"{median(minutes):.0f}", f"{max(minutes):.0f}", f"{met} of {len(results)}")
    calm = median(world.spent[13] for world in worlds) / 1e6
    print(f"\nA calm month: ${calm * 31:.0f}. The dearest day: ${dearest / 1e6:.2f} of ${300 / 31:.2f}.")


def fixed_schedule() -> None:
    """Replays alone, at a fixed rate. They may still surge, and that is not charged to them."""
    header("replays per watch and hour, no live lane", "a month", "median minutes")
    for per_cycle in (5, 10, 20, 40):
        settings = replace(CUSTOMER, daily_cap=1e6, per_cycle=per_cycle, panel_size=20)
        delays = []
        for seed in range(7):
            daemon = SimulatedDaemon([SimulatedRoute(cost=0.01) for _ in range(10)], settings, seed)
            daemon.run(2 * DAY + HOUR / 2)
            delays.append(page_after(daemon, drop_everywhere, DAY)[0] / 60)
        row(per_cycle, f"${per_cycle * 60 * 24 * 31 * 0.01:,.0f}", f"{median(delays):.0f}")


def drop_everywhere(daemon: SimulatedDaemon) -> None:
    for route in daemon.routes:
        route.drop = 0.1


def slide(routes: Sequence[SimulatedRoute], settings: Settings, age: int, seed: int) -> float:
    """The day on which a slide of 15 points over 30 days is paged."""
    daemon = SimulatedDaemon(routes, settings, seed)
    daemon.run(age * DAY)
    for day in range(30):
        for route in routes:
            route.drop = 0.15 * (day + 0.5) / 30
        daemon.run(DAY)
        if daemon.pages:
            return day + 1
    return math.inf


def slides() -> None:
    header("slide of 15 points over 30 days", "median day", "paged before it ends")
    cases = [
        ("one watch, 240 replays a day, panel 14 days old", 1, 240, 14),
        ("the same while the panel turns over (from day 55)", 1, 240, 55),
        ("ten watches, 11 replays a day each, panel 14 days old", 10, 11, 14),
        ("the same while the panels turn over", 10, 11, 55),
    ]
    for name, watches, daily, age in cases:
        settings = Settings(daily_cap=watches * daily / 0.7)
        days = [slide([SimulatedRoute() for _ in range(watches)], settings, age, seed) for seed in range(20)]
        row(name, f"{median(days):g}", f"{sum(day < math.inf for day in days)} of {len(days)}")


def flip_half_the_probes(daemon: SimulatedDaemon) -> None:
    for probe in daemon.panels[0][::2]:
        daemon.requests[probe.id] = daemon.requests[probe.id]._replace(pass_rate=0)


def flip_probes_by_chance(daemon: SimulatedDaemon) -> None:
    daemon.routes[0].drop = 0.5


def flip_replies_by_chance(daemon: SimulatedDaemon) -> None:
    daemon.routes[0].drop, daemon.routes[0].deterministic = 0.5, False


def cycles_to_page(fault: Callable[[SimulatedDaemon], None], probes: int, seed: int) -> float:
    settings = Settings(panel_size=probes, per_cycle=probes, paced=False)
    daemon = SimulatedDaemon([SimulatedRoute(pass_rate=1, deterministic=True)], settings, seed)
    daemon.run(12 * HOUR)
    return page_after(daemon, fault, 4 * HOUR)[0] / HOUR + 1


def flips() -> None:
    sizes = (5, 10, 20, 40)
    faults = {
        "half the probes, for good": flip_half_the_probes,
        "each probe with chance one half, for good": flip_probes_by_chance,
        "each reply with chance one half": flip_replies_by_chance,
    }
    header("temperature 0: of 40 runs, paged in two cycles (in four)", *(f"{n} probes" for n in sizes))
    for name, fault in faults.items():
        runs = [[cycles_to_page(fault, probes, seed) for seed in range(40)] for probes in sizes]
        row(name, *(f"{sum(c <= 2 for c in run)} ({sum(c <= 4 for c in run)})" for run in runs))


def edit(route: SimulatedRoute, drop: float) -> None:
    route.revision += "+"
    route.revision_drops[route.revision] = drop


if __name__ == "__main__":
    real_customer()
    fixed_schedule()
    slides()
    flips()
