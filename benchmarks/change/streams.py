"""The recorded replies, and streams of replays drawn from them."""

import gzip
import json
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from detectors import Change, PairedDetector
from detectors.change.cusum import Cusum
from detectors.change.history import History
from detectors.change.paired import Kind

RECORDED = Path(__file__).parents[2] / "monitor" / "tools" / "demo" / "replies"
UNSEEN = Path(__file__).parents[1] / "data" / "replies"
BASELINE_ROUNDS, CHANGED_ROUNDS, LOOK_EVERY = 10, 12, 20
REPLAYS_PER_FALSE_ALARM = 100_000
KINDS = get_args(Kind)


@dataclass(frozen=True)
class Reply:
    passed: int
    text: str

    def value(self, kind: Kind) -> Any:
        return {"rate": self.passed, "length": len(self.text), "reply": (self.passed, self.text)}[kind]


Corpus = dict[Any, list[Reply]]  # The replies of one model to each probe.
Stream = list[tuple[Any, Reply]]


def _has_keys(text: str, keys: list[str]) -> bool:
    try:
        value = json.loads(text)
    except ValueError:
        return False
    return isinstance(value, dict) and set(keys) <= set(value)


def _meets(check: dict[str, Any], text: str) -> bool:
    """The checks recorded with the prompts, so that the race does not move with the product's scorer."""
    match check["kind"]:
        case "json":
            return _has_keys(text, check["keys"])
        case "choice":
            return text.rstrip(".").lower() in check["options"]
        case "max_words":
            return len(text.split()) <= int(check["n"])
        case "max_sentences":
            return len([part for part in re.split(r"(?<=[.!?])\s+", text) if part]) <= int(check["n"])
        case "bullets":
            return len(re.findall(r"(?m)^\s*(?:[-*•]|\d+[.)])\s+", text)) == int(check["n"])
        case kind:
            return bool(re.search(rf"\b{check['word']}\b", text, re.IGNORECASE)) is (kind == "include")


def passes(prompt: dict[str, Any], text: str) -> int:
    return int(all(_meets(check, text.strip()) for check in prompt["checks"]))


def prompts_in(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "prompts.jsonl").read_bytes().splitlines()]


PROMPTS = prompts_in(RECORDED)


def recorded_rows(variant: str, folder: Path = RECORDED) -> Iterator[Any]:
    return map(json.loads, gzip.decompress((folder / f"{variant}.jsonl.gz").read_bytes()).splitlines())


def recorded(variant: str, folder: Path = RECORDED) -> Corpus:
    prompts = {prompt["id"]: prompt for prompt in prompts_in(folder)}
    return {
        row["id"]: [Reply(passes(prompts[row["id"]], text), text) for text, _ in row["replies"]]
        for row in recorded_rows(variant, folder)
    }


def hosted(folder: Path, task: str, model: str, probes: int = 120) -> Corpus:
    """Real runs at temperature 0. There are at most ten, so they are repeated to fill a stream."""
    with gzip.open(folder / "hosted" / f"{task}.jsonl.gz", "rt") as lines:
        questions = list(map(json.loads, lines))[:probes]
    corpus = {}
    for asked in questions:
        runs = zip(asked["choices"][model], asked["replies"][model], strict=True)
        replies = [Reply(int(choice == asked["truth"]), text or "") for choice, text in runs]
        corpus[asked["id"]] = random.Random(str(asked["id"])).choices(replies, k=200)
    return corpus


def quiet(corpus: Corpus, seed: int, rounds: int = BASELINE_ROUNDS + CHANGED_ROUNDS) -> Stream:
    """Rounds with no change: replies are drawn with replacement."""
    rng, probes = random.Random(seed), sorted(corpus)
    stream: Stream = []
    for _ in range(rounds):
        rng.shuffle(probes)
        stream += [(probe, rng.choice(corpus[probe])) for probe in probes]
    return stream


def changed(base: Corpus, variant: Corpus, share: float, seed: int) -> Stream:
    """Baseline rounds, then rounds in which `share` of the replies are the variant's. None is used twice."""
    rng, probes = random.Random(seed), sorted(base)
    old, new = (
        {probe: rng.sample(one[probe], len(one[probe])) for probe in probes} for one in (base, variant)
    )
    stream: Stream = []
    for number in range(BASELINE_ROUNDS + CHANGED_ROUNDS):
        rng.shuffle(probes)
        late = number >= BASELINE_ROUNDS
        stream += [(probe, (new if late and rng.random() < share else old)[probe].pop()) for probe in probes]
    return stream


def alarms(
    stream: Stream, kind: Kind, replays_per_false_alarm: float = REPLAYS_PER_FALSE_ALARM
) -> Iterator[tuple[int, Change]]:
    """Each change that `PairedDetector` reports, with the number of replays that it had taken by then."""
    detector = PairedDetector(kind, replays_per_false_alarm)
    for start in range(0, len(stream), LOOK_EVERY):
        batch = [(probe, reply.value(kind)) for probe, reply in stream[start : start + LOOK_EVERY]]
        if change := detector.update(batch):
            yield detector.replays, change


class DaemonAlarm:
    """The daemon's own rule for one watch, at the race's rate of false alarms."""

    def __init__(self) -> None:
        self._histories: dict[Any, History] = defaultdict(History)
        self._sums = Cusum()

    def take_round(self, replays: Stream) -> bool:
        rows = [self._histories[probe].add(1 - one.passed, len(one.text), one.text) for probe, one in replays]
        return self._sums.take_round(np.array(rows), 0, 1 / REPLAYS_PER_FALSE_ALARM)


def delay(stream: Stream, kind: Kind) -> float:
    """Replays from the change to the first alarm. An alarm before the change counts as a miss."""
    return _after_change(stream, next((taken for taken, _ in alarms(stream, kind)), 0))


def daemon_delay(stream: Stream) -> float:
    return _after_change(stream, daemon_alarm(stream))


def daemon_alarm(stream: Stream) -> int:
    """The replays that the daemon's rule takes to its first alarm, or 0."""
    alarm, ends = DaemonAlarm(), range(LOOK_EVERY, len(stream) + 1, LOOK_EVERY)
    return next((end for end in ends if alarm.take_round(stream[end - LOOK_EVERY : end])), 0)


def _after_change(stream: Stream, taken: int) -> float:
    start = BASELINE_ROUNDS * len({probe for probe, _ in stream})
    return taken - start if taken > start else math.inf


def spelt(delay: float) -> str:
    return f"{delay:,.0f}" if delay < math.inf else "-"
