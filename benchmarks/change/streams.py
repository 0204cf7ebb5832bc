"""The recorded replies, and streams of replays drawn from them."""

import gzip
import json
import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from detectors import Change, PairedDetector
from detectors.change.paired import Kind

RECORDED = Path(__file__).parents[2] / "monitor" / "tools" / "demo" / "replies"
UNSEEN = Path(__file__).parents[1] / "data" / "replies"
BASELINE_ROUNDS, CHANGED_ROUNDS, LOOK_EVERY = 10, 12, 20
REPLAYS_PER_FALSE_ALARM = 100_000
KINDS = get_args(Kind)
PROMPTS = [json.loads(line) for line in (RECORDED / "prompts.jsonl").read_bytes().splitlines()]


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


def recorded_rows(variant: str) -> Iterator[Any]:
    return map(json.loads, gzip.decompress((RECORDED / f"{variant}.jsonl.gz").read_bytes()).splitlines())


def recorded(variant: str) -> Corpus:
    checks = {prompt["id"]: prompt["checks"] for prompt in PROMPTS}
    return {
        row["id"]: [
            Reply(int(all(_meets(check, text.strip()) for check in checks[row["id"]])), text)
            for text, _ in row["replies"]
        ]
        for row in recorded_rows(variant)
    }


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


def delay(stream: Stream, kind: Kind) -> float:
    """Replays from the change to the first alarm. An alarm before the change counts as a miss."""
    start = BASELINE_ROUNDS * len({probe for probe, _ in stream})
    taken = next((taken for taken, _ in alarms(stream, kind)), 0)
    return taken - start if taken > start else math.inf


def spelt(delay: float) -> str:
    return f"{delay:,.0f}" if delay < math.inf else "-"
