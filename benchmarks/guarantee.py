"""Interval coverage, delays on other changes than the race's, and false alarms on awkward streams."""

import random
from collections.abc import Callable
from statistics import fmean, median

from benchmarks.change import streams
from benchmarks.change.streams import BASELINE_ROUNDS, KINDS, Corpus, Reply, Stream
from benchmarks.tables import header, row
from detectors.change.live import LiveTest
from detectors.change.paired import Kind
from detectors.observation import Metric

QUIET_RUNS, QUIET_REPLAYS, REPLAYS_PER_FALSE_ALARM = 200, 600, 3000
CHANGED_RUNS, COVERAGE_RUNS = 21, 100


def some_probes(corpus: Corpus, count: int) -> Corpus:
    return {probe: corpus[probe] for probe in random.Random(0).sample(sorted(corpus), count)}


def false_alarms(base: Corpus) -> None:
    """The allowance is loose on purpose, so that there are enough alarms to count."""
    panel = some_probes(base, 30)
    panels = {
        "30 prompts": panel,
        "5 prompts, long past the window": some_probes(base, 5),
        "deterministic replies": {probe: replies[:1] for probe, replies in panel.items()},
        "two replies a prompt, 9 to 1": {
            probe: replies[:1] * 9 + replies[1:2] for probe, replies in panel.items()
        },
        "1 in 25 replies 1,000 times too long": {
            probe: [*replies, Reply(0, replies[0].text * 1000)] for probe, replies in panel.items()
        },
    }
    allowed = QUIET_RUNS * QUIET_REPLAYS // REPLAYS_PER_FALSE_ALARM
    header(f"quiet runs that alarm, of {QUIET_RUNS} ({allowed} allowed)", *KINDS)
    for name, corpus in panels.items():
        runs = [streams.quiet(corpus, seed, QUIET_REPLAYS // len(corpus)) for seed in range(QUIET_RUNS)]
        row(
            name,
            *(sum(any(streams.alarms(run, kind, REPLAYS_PER_FALSE_ALARM)) for run in runs) for kind in KINDS),
        )


def unseen_changes(base: Corpus, hidden: Corpus, int4: Corpus) -> None:
    """The edits keep each reply's verdict, so only the text shows them."""
    old = {probe: replies[:12] for probe, replies in base.items()}

    def edited(edit: Callable[[str], str]) -> Corpus:
        return {
            probe: [Reply(one.passed, edit(one.text)) for one in all_[12:]] for probe, all_ in base.items()
        }

    cases = {
        "a closing offer of help": (old, edited(lambda text: f"{text} Let me know if you need more.")),
        "a preamble": (old, edited(lambda text: f"Sure! {text}")),
        "code fences": (old, edited(lambda text: f"```\n{text}\n```")),
        "the last fifth cut off": (old, edited(lambda text: text[: len(text) * 4 // 5])),
        "all in lower case": (old, edited(str.lower)),
        "4-bit weights, then the hidden prompt": (int4, hidden),
        "the hidden prompt removed": (hidden, base),
        "full weights restored": (int4, base),
    }
    header("median replays to the alarm", *KINDS)
    for name, (before, after) in cases.items():
        runs = [streams.changed(before, after, 1, seed) for seed in range(CHANGED_RUNS)]
        delays = (median(streams.delay(run, kind) for run in runs) for kind in KINDS)
        row(name, *map(streams.spelt, delays))


def paired_covers(base: Corpus, variant: Corpus, share: float, kind: Kind) -> list[bool]:
    def mean(corpus: Corpus) -> float:
        return fmean(reply.value(kind) for replies in corpus.values() for reply in replies)

    truth, start = share * (mean(variant) - mean(base)), BASELINE_ROUNDS * len(base)
    runs: list[Stream] = [streams.changed(base, variant, share, seed) for seed in range(COVERAGE_RUNS)]
    firsts = filter(None, (next(streams.alarms(run, kind), None) for run in runs))
    return [change.interval[0] <= truth <= change.interval[1] for taken, change in firsts if taken > start]


def live_covers(metric: Metric, draw: Callable[[random.Random, bool], float], truth: float) -> list[bool]:
    covered = []
    for rng in map(random.Random, range(COVERAGE_RUNS)):
        test = LiveTest(metric)
        test.update([draw(rng, False) for _ in range(2000)])
        looks = (test.update([draw(rng, True) for _ in range(20)]) for _ in range(200))
        if change := next(filter(None, looks), None):
            covered.append(change.interval[0] <= truth <= change.interval[1])
    return covered


def coverage(base: Corpus, hidden: Corpus, int4: Corpus) -> None:
    results = {
        f"{kind}, {name} in {share:.0%} of replies": paired_covers(base, variant, share, kind)
        for kind in KINDS[:2]
        for name, variant, share in (("hidden", hidden, 1), ("hidden", hidden, 0.25), ("int4", int4, 1))
    }
    results["live rate, 95% to 90%"] = live_covers(
        Metric.FORMAT, lambda rng, late: rng.random() < 0.95 - 0.05 * late, -0.05
    )
    results["live rate, 98% to 70%"] = live_covers(
        Metric.FORMAT, lambda rng, late: rng.random() < 0.98 - 0.28 * late, -0.28
    )
    results["live length, 30% longer"] = live_covers(
        Metric.LENGTH, lambda rng, late: rng.expovariate(1 / (500 + 150 * late)), 150
    )
    header("change", "alarms", "intervals that hold the true move")
    for name, covered in results.items():
        row(name, len(covered), f"{fmean(covered):.0%}")


def main() -> None:
    base, hidden, int4 = map(streams.recorded, ("base", "hidden", "int4"))
    coverage(base, hidden, int4)
    unseen_changes(base, hidden, int4)
    false_alarms(base)


if __name__ == "__main__":
    main()
