"""Whether the real policy names the right cause, in simulation."""

from collections import Counter
from random import Random

from benchmarks.paging import edit
from benchmarks.tables import header, row
from detectors.policy.settings import HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute

SEEDS = range(100, 200)


def attribution_trial(truth: str, daily_cap: float, seed: int) -> list[str]:
    """The causes given to one fault, after ten days in which every route had two harmless edits a week."""
    rng = Random(seed)
    routes = [SimulatedRoute(logs_replies=not place) for place in range(2)]
    daemon = SimulatedDaemon(routes, Settings(daily_cap=daily_cap), seed)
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
            runs = [attribution_trial(truth, daily * 2 / 0.7, seed) for seed in SEEDS]
            firsts = Counter(causes[0] if causes else "nothing" for causes in runs)
            right = firsts.pop("upstream" if truth == "both" else truth, 0)
            others = ", ".join(f"{count} {cause}" for cause, count in firsts.items()) or "none"
            row(truth, daily, f"{right} of {len(runs)}", others, sum("upstream" in run for run in runs))


if __name__ == "__main__":
    attribution()
