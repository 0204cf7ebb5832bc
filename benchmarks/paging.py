"""How soon the real policy pages in simulation, at what cost, and whether it names the right cause."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from random import Random
from statistics import median

from detectors.findings import Finding
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import INTAKE_EVERY, Daemon
from detectors.policy.simulation.route import Route

CUSTOMER = Settings(daily_cap=300 / 31)
WORLDS, BRANCHES = 4, 5


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def customer(seed: int, settings: Settings = CUSTOMER, days: int = 14, logs: bool = True) -> Daemon:
    """60 watches on 6 deployments. Traffic falls off with rank. Only one deployment's logs are drawn."""
    ranks = [1 / (rank + 5) for rank in range(60)]
    routes = [Route(f"d{i % 6}", 3e6 * rank / sum(ranks), cost=0.01) for i, rank in enumerate(ranks)]
    daemon = Daemon(routes, settings, seed)
    daemon.run((days - 1) * DAY)
    for route in routes[::6]:
        route.logs_replies = logs
    daemon.run(DAY)
    return daemon


def page_after(daemon: Daemon, fault: Callable[[Daemon], None], limit: float) -> tuple[float, Finding | None]:
    start, earlier = daemon.now, len(daemon.pages)
    fault(daemon)
    daemon.run(limit, until=lambda: daemon.pages[earlier:])
    return next(((time - start, page) for time, page in daemon.pages[earlier:]), (math.inf, None))


def drop_deployment(daemon: Daemon) -> None:
    for route in daemon.routes[::6]:
        route.drop = 0.1


def break_json(daemon: Daemon) -> None:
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
            daemon = Daemon([Route(cost=0.01) for _ in range(10)], settings, seed)
            daemon.run(2 * DAY + HOUR / 2)
            delays.append(page_after(daemon, drop_everywhere, DAY)[0] / 60)
        row(per_cycle, f"${per_cycle * 60 * 24 * 31 * 0.01:,.0f}", f"{median(delays):.0f}")


def drop_everywhere(daemon: Daemon) -> None:
    for route in daemon.routes:
        route.drop = 0.1


def slide(routes: Sequence[Route], settings: Settings, age: int, seed: int) -> float:
    """The day on which a slide of 15 points over 30 days is paged."""
    daemon = Daemon(routes, settings, seed)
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
        days = [slide([Route() for _ in range(watches)], settings, age, seed) for seed in range(20)]
        row(name, f"{median(days):g}", f"{sum(day < math.inf for day in days)} of {len(days)}")


def flips() -> None:
    header("temperature 0, half the replies flip", "paged within two cycles", "within four")
    for probes in (10, 20, 40):
        cycles = []
        for seed in range(40):
            route = Route(pass_rate=1, deterministic=True)
            daemon = Daemon([route], Settings(panel_size=probes, per_cycle=probes, paced=False), seed)
            daemon.run(12 * HOUR)
            route.drop = 0.5
            cycles.append(page_after(daemon, lambda _: None, 4 * HOUR)[0] / HOUR + 1)
        row(f"{probes} probes", *(f"{sum(c <= most for c in cycles)} of {len(cycles)}" for most in (2, 4)))


def edit(route: Route, drop: float) -> None:
    route.revision += "+"
    route.revision_drops[route.revision] = drop


def attribution_trial(truth: str, daily_cap: float, seed: int) -> list[str]:
    """The causes given to one fault, after ten days in which every route had two harmless edits a week."""
    rng = Random(seed)
    routes = [Route(logs_replies=not place) for place in range(2)]
    daemon = Daemon(routes, Settings(daily_cap=daily_cap), seed)
    daemon.most_per_watch = 15
    offsets = [rng.randrange(84) for _ in routes]
    start = 240 + rng.randrange(84)
    size = rng.uniform(0.12, 0.3)
    for hour in range(start + 24):
        for route, offset in zip(routes, offsets, strict=True):
            if hour % 84 == offset and hour < start:
                edit(route, 0)
        if hour == start - 6:  # Until now the logs were sampled thinly, to save time.
            daemon.most_per_watch, daemon.intake_every = 100, HOUR / 3
        if hour == start:
            routes[0].drop = size * (truth in ("upstream", "both"))
            routes[0].traffic_drop = size * (truth == "traffic")
            if truth in ("prompt", "both"):
                edit(routes[0], size)
        daemon.run(HOUR)
    return [f.cause if f.watch == 0 and time >= start * HOUR else "stray" for time, f in daemon.findings]


def attribution() -> None:
    header("what happened", "calm replays a day", "right at first", "otherwise", "ever blamed on upstream")
    for daily in (240, 70):
        for truth in ("upstream", "prompt", "traffic", "both"):
            runs = [attribution_trial(truth, daily * 2 / 0.7, seed) for seed in range(40)]
            firsts = Counter(causes[0] if causes else "nothing" for causes in runs)
            right = firsts.pop("upstream" if truth == "both" else truth, 0)
            others = ", ".join(f"{count} {cause}" for cause, count in firsts.items()) or "none"
            row(truth, daily, f"{right} of {len(runs)}", others, sum("upstream" in run for run in runs))


if __name__ == "__main__":
    real_customer()
    fixed_schedule()
    slides()
    flips()
    attribution()
