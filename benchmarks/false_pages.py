"""Pages from the real policy when nothing has got worse. The budget is one a year for the installation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scipy.stats import chi2

from benchmarks.paging import edit, header, row
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import Daemon
from detectors.policy.simulation.route import Route


def calm(daemon: Daemon) -> None:
    """Nothing happens."""


def wobble(daemon: Daemon) -> None:
    """Two points from best to worst, half by the hour of the day and half by the day of the week."""
    turns = 2 * math.pi * daemon.now / DAY
    for route in daemon.routes:
        route.drop = 0.005 * (math.sin(turns) + math.sin(turns / 7))


def bad_cycles(daemon: Daemon) -> None:
    bad = round(daemon.now / HOUR) % 101 == 100
    for route in daemon.routes:
        route.drop, route.stretch = (0.4, 0.5) if bad else (0, 1)


def outages(daemon: Daemon) -> None:
    errors = 0.6 if daemon.now % (5 * DAY) > 4.5 * DAY else 0.08
    for route in daemon.routes:
        route.errors = errors


def shifting_mix(daemon: Daemon) -> None:
    """Each route's traffic is 10 points harder one day in five, and its prompt is edited twice a week."""
    for place, route in enumerate(daemon.routes):
        route.traffic_drop = 0.1 * ((daemon.now / DAY + place * 1.3) % 5 > 4)
        if round(daemon.now / HOUR) % 84 == (17 + place * 23) % 84:
            edit(route, 0)


@dataclass
class Case:
    name: str
    years: float
    script: Callable[[Daemon], None] = calm
    route: dict[str, Any] = field(default_factory=dict)
    watches: int = 4
    daily: int = 48  # Calm replays for each watch.
    every: float = HOUR
    probe_life: float = 90 * DAY
    paced: bool = True
    seed: int = 0


CASES = [
    Case("no change", 20, watches=100, daily=4, every=DAY),
    Case("a wobble of 2 points", 4, wobble),
    Case("the same at 960 replays a day", 4, wobble, watches=1, daily=960),
    Case("a bad cycle every four days", 4, bad_cycles),
    Case("the same under `run --cycles`", 4, bad_cycles, watches=1, daily=240, paced=False),
    Case("1% of replies 50 times as long", 4, route={"huge": 0.01}),
    Case("deterministic replies", 4, route={"deterministic": True}),
    Case("five distinct prompts", 4, route={"distinct": 5}),
    Case("probes renewed every 14 days", 4, probe_life=14 * DAY),
    Case("8% errors, and 60% for half a day in five", 4, outages),
    Case("shifting traffic, two edits a week", 4, shifting_mix, {"logs_replies": True}),
    Case("the same with another seed", 4, shifting_mix, {"logs_replies": True}, seed=1),
]


def run(case: Case) -> None:
    routes = [Route(**case.route) for _ in range(case.watches)]
    cap = case.watches * case.daily / 0.7
    settings = Settings(cap, case.every, probe_life=case.probe_life, paced=case.paced)
    daemon = Daemon(routes, settings, case.seed)
    daemon.most_per_watch = 15
    cases = set()
    while daemon.now < case.years * 365 * DAY:
        case.script(daemon)
        daemon.run(case.every)
        for place, job in enumerate(daemon.jobs):
            cases |= {(place, state.case.opened) for state in job.pool.watches.values() if state.case}
    pages = len({time for time, _ in daemon.pages})  # Routes that are named together share a page.
    notices = sum(finding.event == "notice" for _, finding in daemon.findings)
    bound = chi2.ppf(0.95, 2 * pages + 2) / 2 / case.years
    extra = daemon.replays / (case.watches * case.daily * case.years * 365) - 1
    row(
        case.name,
        f"{case.watches} x {case.years:g}",
        len(cases),
        notices,
        pages,
        f"{bound:.2f}",
        f"{extra:.0%}",
    )


if __name__ == "__main__":
    header("case", "watches x years", "alarms", "notices", "pages", "95% bound a year", "extra replays")
    for one in CASES:
        run(one)
