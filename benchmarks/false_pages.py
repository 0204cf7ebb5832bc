"""Pages from the real policy when nothing has got worse. The budget is one a year for the installation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scipy.stats import chi2

from benchmarks.paging import edit
from benchmarks.tables import header, row
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute


def calm(daemon: SimulatedDaemon) -> None:
    """Nothing happens."""


def wobble(daemon: SimulatedDaemon) -> None:
    """Two points from best to worst, half by the hour of the day and half by the day of the week."""
    turns = 2 * math.pi * daemon.now / DAY
    for route in daemon.routes:
        route.drop = 0.005 * (math.sin(turns) + math.sin(turns / 7))


def bad_cycles(daemon: SimulatedDaemon) -> None:
    bad = round(daemon.now / HOUR) % 101 == 100
    for route in daemon.routes:
        route.drop, route.stretch = (0.4, 0.5) if bad else (0, 1)


def outages(daemon: SimulatedDaemon) -> None:
    errors = 0.6 if daemon.now % (5 * DAY) > 4.5 * DAY else 0.08
    for route in daemon.routes:
        route.errors = errors


def shifting_mix(daemon: SimulatedDaemon) -> None:
    """Each route's traffic is 10 points harder one day in five, and its prompt is edited twice a week."""
    for place, route in enumerate(daemon.routes):
        route.traffic_drop = 0.1 * ((daemon.now / DAY + place * 1.3) % 5 > 4)
        if round(daemon.now / HOUR) % 84 == (17 + place * 23) % 84:
            edit(route, 0)


@dataclass
class Scenario:
    name: str
    years: float
    script: Callable[[SimulatedDaemon], None] = calm
    route: dict[str, Any] = field(default_factory=dict)
    watches: int = 4
    daily: int = 48  # Calm replays for each watch.
    every: float = HOUR
    probe_life: float = 90 * DAY
    paced: bool = True
    installations: int = 1  # Each runs for its share of the years.


SCENARIOS = [
    Scenario("no change", 20, watches=100, daily=4, every=DAY),
    Scenario("a wobble of 2 points", 4, wobble),
    Scenario("the same at 960 replays a day", 4, wobble, watches=1, daily=960),
    Scenario("a bad cycle every four days", 4, bad_cycles),
    Scenario("the same under `run --cycles`", 4, bad_cycles, watches=1, daily=240, paced=False),
    Scenario("1% of replies 50 times as long", 4, route={"huge": 0.01}),
    Scenario("deterministic replies", 4, route={"deterministic": True}),
    Scenario("five distinct prompts", 4, route={"distinct": 5}),
    Scenario("probes renewed every 14 days", 4, probe_life=14 * DAY),
    Scenario("8% errors, and 60% for half a day in five", 4, outages),
    Scenario("shifting traffic, two edits a week", 8, shifting_mix, {"logs_replies": True}, installations=2),
    # Until a route has seen its traffic shift, it cannot know such a level for a usual one.
    Scenario("the same, in the first ten weeks", 4, shifting_mix, {"logs_replies": True}, installations=20),
]


def live(scenario: Scenario, seed: int) -> tuple[int, int, int, int]:
    """One installation's alarms, notices, pages and replays."""
    routes = [SimulatedRoute(**scenario.route) for _ in range(scenario.watches)]
    cap = scenario.watches * scenario.daily / 0.7
    settings = Settings(cap, every=scenario.every, probe_life=scenario.probe_life, paced=scenario.paced)
    daemon = SimulatedDaemon(routes, settings, seed)
    daemon.most_per_watch = 15
    alarms = set()
    while daemon.now < scenario.years / scenario.installations * 365 * DAY:
        scenario.script(daemon)
        daemon.run(scenario.every)
        for place, job in enumerate(daemon.jobs):
            alarms |= {(place, state.case.opened) for state in job.pool.watches.values() if state.case}
    pages = len({time for time, _ in daemon.pages})  # Routes that are named together share a page.
    return (
        len(alarms),
        sum(finding.event == "notice" for _, finding in daemon.findings),
        pages,
        daemon.replays,
    )


def run(scenario: Scenario) -> None:
    lives = (
        live(scenario, 100 * scenario.installations + number) for number in range(scenario.installations)
    )
    alarms, notices, pages, replays = map(sum, zip(*lives, strict=True))
    bound = chi2.ppf(0.95, 2 * pages + 2) / 2 / scenario.years
    extra = replays / (scenario.watches * scenario.daily * scenario.years * 365) - 1
    row(
        scenario.name,
        f"{scenario.watches} x {scenario.years:g}",
        alarms,
        notices,
        pages,
        f"{bound:.2f}",
        f"{extra:.0%}",
    )


if __name__ == "__main__":
    header("case", "watches x years", "alarms", "notices", "pages", "95% bound a year", "extra replays")
    for one in SCENARIOS:
        run(one)
