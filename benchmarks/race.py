"""Race `PairedDetector` against its peers on the recorded replies.

Each peer gets the threshold at which it raises one false alarm in 100,000 quiet replays of this very panel.
Evidently keeps its defaults, and `PairedDetector` its guaranteed threshold.
"""

import math
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean, median

import numpy as np

from benchmarks.change import peers, streams
from benchmarks.change.streams import CHANGED_ROUNDS, KINDS, LOOK_EVERY, REPLAYS_PER_FALSE_ALARM, Stream
from benchmarks.tables import header, row
from detectors.change.ranks import Floats

QUIET_RUNS, CHANGED_RUNS = 400, 61
PANEL = 120
HORIZON = CHANGED_ROUNDS * PANEL
ALLOWED = HORIZON / REPLAYS_PER_FALSE_ALARM
CASES = [(variant, share) for variant in ("hidden", "int4") for share in (1.0, 0.5, 0.25)]
ADWIN_DELTAS = (0.99, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.03, 0.01, 0.002)

Statistic = Callable[[Stream], Floats]
Racer = Callable[[Stream], float]  # Gives the delay, or infinity.


def above(statistic: Statistic, threshold: float) -> Racer:
    def delay(stream: Stream) -> float:
        hits = np.flatnonzero(statistic(stream) > threshold)
        return float(hits[0] + 1) * LOOK_EVERY if len(hits) else math.inf

    return delay


def tuned(statistic: Statistic, calm: list[Stream]) -> Racer:
    return above(statistic, float(np.quantile([statistic(stream).max() for stream in calm], 1 - ALLOWED)))


def alarmed(racer: Racer, calm: list[Stream]) -> int:
    return sum(racer(stream) < math.inf for stream in calm)


def metric_peers(calm: list[Stream]) -> dict[str, Racer]:
    racers = {}
    for metric in ("rate", "length"):
        adwins = (above(partial(peers.adwin, metric=metric, delta=delta), 0) for delta in ADWIN_DELTAS)
        racers[f"FOCuS, {metric}"] = tuned(partial(peers.focus, metric=metric), calm)
        racers[f"ADWIN, {metric}"] = next(one for one in adwins if alarmed(one, calm) <= ALLOWED * len(calm))
        racers[f"paired t, {metric}"] = tuned(partial(peers.paired_t, metric=metric), calm)
    return racers


def print_lead(title: str, ours: list[float], rivals: list[list[float]]) -> None:
    """Over the cases that anyone detects; no alarm counts as the horizon."""
    pairs = [(min(theirs), mine) for mine, *theirs in zip(ours, *rivals, strict=True)]
    ratios = [min(best, HORIZON) / min(mine, HORIZON) for best, mine in pairs if min(best, mine) < math.inf]
    row(title, f"{geometric_mean(ratios):.2f}", f"{min(ratios):.2f}")


def main() -> None:
    base = streams.recorded("base")
    calm = [streams.quiet(base, seed) for seed in range(QUIET_RUNS)]
    variants = {name: streams.recorded(name) for name in ("hidden", "int4")}
    runs = [
        [streams.changed(base, variants[name], share, seed) for seed in range(CHANGED_RUNS)]
        for name, share in CASES
    ]
    delays: dict[str, list[float]] = {}

    def race(name: str, racer: Racer, false_alarms: int) -> None:
        delays[name] = [median(map(racer, case)) for case in runs]
        row(name, *map(streams.spelt, delays[name]), false_alarms)

    header("test", *(f"{name} {share:.0%}" for name, share in CASES), f"alarms in {QUIET_RUNS} quiet runs")
    for kind in KINDS:
        false_alarms = sum(any(streams.alarms(stream, kind)) for stream in calm)
        race(f"PairedDetector, {kind}", partial(streams.delay, kind=kind), false_alarms)
    on_metrics = metric_peers(calm)
    others = {"MMD, text": tuned(peers.mmd, calm), "Evidently, defaults": above(peers.evidently, 0)}
    for name, racer in (on_metrics | others).items():
        race(name, racer, alarmed(racer, calm))

    header("replays needed, over those of `reply`", "geometric mean", "least")
    ours, rivals = delays["PairedDetector, reply"], [delays[name] for name in on_metrics]
    print_lead("best tuned peer on either metric", ours, rivals)
    print_lead("best tuned peer, MMD included", ours, [*rivals, delays["MMD, text"]])


if __name__ == "__main__":
    main()
