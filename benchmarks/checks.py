"""How often inferred checks catch a bad reply or fail a good one, what they cover, and how fast they run.

python -m benchmarks.checks [DATA_FOLDER]
"""

import gzip
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from detectors.checks import score
from detectors.conversation import Prompt, Reply, ToolCall, Turn
from detectors.inference import infer
from monitor.providers import bodies

OWN_DATA = Path(__file__).parent / "data"
DEMO = Path(__file__).parents[1] / "monitor" / "tools" / "demo" / "replies"
HUNDRED_WORDS = Reply(
    "Your parcel left the depot today and will arrive tomorrow. " * 4 + " ".join(map(str, range(60)))
)


@dataclass(frozen=True)
class Case:
    id: str
    slice: str
    prompt: Prompt
    reply: Reply
    good: bool


def rows(path: Path) -> list[Any]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [orjson.loads(line) for line in data.splitlines()]


def asked(text: str) -> Prompt:
    return Prompt((Turn("user", text),))


def product_cases(path: Path) -> Iterator[Case]:
    for row in rows(path):
        prompt = bodies.prompt_of("openai-chat", row["request"])
        for side in ("good", "bad"):
            if isinstance(written := row[side], dict):
                calls = tuple(ToolCall(call["name"], call["arguments"]) for call in written["tool_calls"])
                yield Case(row["id"], row["style"], prompt, Reply("", calls, "tool_calls"), side == "good")
            elif written is not None:
                yield Case(row["id"], row["style"], prompt, Reply(written), side == "good")


def reference_cases(folder: Path, replies: str) -> Iterator[Case]:
    """Replies whose strict and loose reference verdicts agree."""
    prompts = {row["key"]: asked(row["prompt"]) for row in rows(folder / "prompts.jsonl")}
    for row in rows(folder / replies):
        if row["reply"] is not None and all(row["strict"]) == all(row["loose"]):
            yield Case(
                str(row["key"]), folder.name, prompts[row["key"]], Reply(row["reply"]), all(row["strict"])
            )


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"


def print_table(header: Iterable[str], body: Iterable[Iterable[object]]) -> None:
    names = list(header)
    for row in (names, ["---"] * len(names), *body):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def accuracy(name: str, cases: Iterable[Case]) -> Iterator[tuple[str, str, str]]:
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for case in cases:
        flagged = score(infer(case.prompt), case.reply).verdict.failed
        for part in ("all", case.slice):
            tallies[part][case.good, flagged] += 1
    for part, tally in tallies.items():
        caught, wrong = (
            share(tally[good, True], tally[good, True] + tally[good, False]) for good in (False, True)
        )
        if part == "all" or len(tallies) > 2:
            yield f"{name}, {part}", caught, wrong


def coverage(name: str, prompts: Iterable[Prompt]) -> tuple[str, str, str]:
    sizes = [infer(prompt).complexity for prompt in prompts]
    return name, share(sum(map(bool, sizes)), len(sizes)), f"{sum(sizes) / len(sizes):.2f}"


def demo_pairs() -> Iterator[tuple[Prompt, Reply]]:
    prompts = {row["id"]: bodies.prompt_of("openai-chat", row) for row in rows(DEMO / "prompts.jsonl")}
    for row in rows(DEMO / "base.jsonl.gz"):
        yield from ((prompts[row["id"]], Reply(text, finish=finish)) for text, finish in row["replies"])


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def score_all(pairs: Iterable[tuple[Prompt, Reply]]) -> None:
    for prompt, reply in pairs:
        _ = score(infer(prompt), reply).observation


def speed(name: str, pairs: list[tuple[Prompt, Reply]]) -> tuple[str, str]:
    score_all(pairs[::7])  # Compiles the patterns, which happens once in a process.
    return name, f"{len(pairs) / cpu_seconds(score_all, pairs):,.0f}"


def growth() -> Iterator[tuple[str, str]]:
    """Ten times the text should take about ten times as long."""
    rules = 'Reply in English, in at most 3 sentences. Never say "sorry". No emoji.\n'
    for name, piece in {
        "prose": "The parcel left the depot today. ",
        "brackets": '{["<(',
        "no spaces": "a",
    }.items():
        texts = (piece * (size // len(piece)) for size in (100_000, 1_000_000))
        small, large = (cpu_seconds(score_all, [(asked(rules + text), Reply(text))]) for text in texts)
        yield name, f"{large / small:.1f}x"


def main(data: Path | None) -> None:
    products = {path.stem: list(product_cases(path)) for path in sorted(OWN_DATA.glob("prompts-*.jsonl"))}
    sets = dict(products)
    if data:
        sets["ifeval"] = list(reference_cases(data / "ifeval", "replies.jsonl.gz"))
        sets["ifbench"] = list(reference_cases(data / "ifbench", "replies.jsonl"))
    results = (row for name, cases in sets.items() for row in accuracy(name, cases))
    print_table(("set", "bad replies caught", "good replies failed"), results)
    if data:
        fields = {"ifeval": "prompt", "ifbench": "prompt", "zh": "prompt", "complexbench": "instruction"}
        texts = {
            name: [row[key] for row in rows(data / name / "prompts.jsonl")] for name, key in fields.items()
        }
        covered = (coverage(name, map(asked, prompts)) for name, prompts in texts.items())
        print_table(("set", "prompts with a check of their own", "checks a prompt"), covered)
    workloads = {"demo replies": list(demo_pairs())}
    long_prompts = [case.prompt for case in products["prompts-a"] if case.slice == "long"]
    workloads["long system prompts, 100-word replies"] = [
        (prompt, HUNDRED_WORDS) for prompt in long_prompts
    ] * 40
    workloads |= {name: [(case.prompt, case.reply) for case in cases] for name, cases in sets.items()}
    print_table(
        ("workload", "replies a CPU-second"), (speed(name, pairs) for name, pairs in workloads.items())
    )
    print_table(("prompt and reply", "time for 1 MB over time for 100 kB"), growth())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
