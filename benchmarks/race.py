"""Race the paired test against its peers on recorded replies.

python -m benchmarks.race [DATA_FOLDER]    (without the folder, the hosted models are left out)

Each peer gets the threshold at which it raises one false alarm in 100,000 quiet replays of this very panel.
The daemon's rule and `PairedDetector` keep their guaranteed ones.
"""

import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

from benchmarks.change import peers, streams
from benchmarks.change.streams import CHANGED_ROUNDS, LOOK_EVERY, REPLAYS_PER_FALSE_ALARM, Corpus, Stream
from benchmarks.change.to_a_page import replays_to_a_page
from benchmarks.tables import header, row
from detectors.change.ranks import Floats

QUIET_RUNS, CHANGED_RUNS = 400, 41
SHARES = (1.0, 0.5, 0.25)
SMALL_SHARES = (0.1, 0.03)  # For swaps so plain that most tests alarm at their first look.
HOSTED = ("gpt-3.5-turbo", "llama3-8b", "mixtral-8x7b", "gemini-1.5-pro")  # The first is replaced.
ADWIN_DELTAS = (0.99, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.03, 0.01, 0.002)

Statistic = Callable[[Stream], Floats]
Racer = Callable[[Stream], float]  # Gives the delay, or infinity.


def above(statistic: Statistic, threshold: float) -> Racer:
    def delay(stream: Stream) -> float:
        hits = np.flatnonzero(statistic(stream) > threshold)
        return float(hits[0] + 1) * LOOK_EVERY if len(hits) else math.inf

    return delay


def horizon(stream: Stream) -> int:
    return CHANGED_ROUNDS * len({probe for probe, _ in stream})


def allowed(calm: list[Stream]) -> float:
    """The share of quiet runs that may alarm."""
    return horizon(calm[0]) / REPLAYS_PER_FALSE_ALARM


def tuned(statistic: Statistic, calm: list[Stream]) -> Racer:
    peaks = [statistic(stream).max() for stream in calm]
    return above(statistic, float(np.quantile(peaks, 1 - allowed(calm))))


def alarmed(racer: Racer, calm: list[Stream]) -> int:
    return sum(racer(stream) < math.inf for stream in calm)


def metric_peers(calm: list[Stream]) -> dict[str, Racer]:
    racers = {}
    for metric in ("rate", "length"):
        adwins = (above(partial(peers.adwin, metric=metric, delta=delta), 0) for delta in ADWIN_DELTAS)
        racers[f"FOCuS, {metric}"] = tuned(partial(peers.focus, metric=metric), calm)
        racers[f"ADWIN, {metric}"] = next(
            one for one in adwins if alarmed(one, calm) <= allowed(calm) * len(calm)
        )
        racers[f"paired t, {metric}"] = tuned(partial(peers.paired_t, metric=metric), calm)
    return racers


def lead(ours: list[float], rivals: list[list[float]], longest: int) -> str:
    """The geometric mean and the least, over the cases that anyone detects. No alarm counts as `longest`."""
    pairs = [(min(theirs), mine) for mine, *theirs in zip(ours, *rivals, strict=True)]
    ratios = [min(best, longest) / min(mine, longest) for best, mine in pairs if min(best, mine) < math.inf]
    return f"{geometric_mean(ratios):.2f} ({min(ratios):.2f})"


def race(title: str, base: Corpus, variants: dict[str, Corpus], shares: tuple[float, ...] = SHARES) -> None:
    calm = [streams.quiet(base, seed) for seed in range(QUIET_RUNS)]
    cases = {
        f"{name} {share:.0%}": [streams.changed(base, variant, share, seed) for seed in range(CHANGED_RUNS)]
        for name, variant in variants.items()
        for share in shares
    }
    ours = {"the daemon's rule": streams.daemon_delay, "PairedDetector": partial(streams.delay, kind="reply")}
    on_metrics = metric_peers(calm)
    delays = {}
    header(title, *cases)
    others = {"MMD, text": tuned(peers.mmd, calm), "Evidently, defaults": above(peers.evidently, 0)}
    for name, racer in (ours | on_metrics | others).items():
        delays[name] = [median(map(racer, runs)) for runs in cases.values()]
        row(name, *map(streams.spelt, delays[name]))
    paged = (replays_to_a_page(base, variant, share) for variant in variants.values() for share in shares)
    row("to a page", *map(streams.spelt, paged))

    header("lead", "over the best peer on either metric", "with MMD too")
    rivals = [delays[name] for name in on_metrics]
    for name in ours:
        leads = (
            lead(delays[name], each, horizon(calm[0])) for each in (rivals, [*rivals, delays["MMD, text"]])
        )
        row(name, *leads)
    some = calm[: QUIET_RUNS // 4]
    false_alarms = sum(streams.daemon_alarm(stream) > 0 for stream in some)
    expected = sum(map(len, some)) / REPLAYS_PER_FALSE_ALARM
    print(f"\nThe daemon's rule alarmed in {false_alarms} of {len(some)} quiet runs; {expected:.1f} may.")
    print(f"Evidently, which is not tuned, alarmed in {alarmed(others['Evidently, defaults'], some)}.")


def main(data: Path | None) -> None:
    for title, folder, names in (
        ("SmolLM2-135M", streams.UNSEEN, ("hidden", "int4", "hotter")),
        ("SmolLM2-360M, tuned on", streams.RECORDED, ("hidden", "int4")),
    ):
        race(
            title, streams.recorded("base", folder), {name: streams.recorded(name, folder) for name in names}
        )
    if data:
        models = {name: streams.hosted(data, "navigate", name) for name in HOSTED}
        base = models.pop(HOSTED[0])
        for shares in (SHARES, SMALL_SHARES):
            race(HOSTED[0], base, models, shares)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
