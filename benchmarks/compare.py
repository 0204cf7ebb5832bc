"""How often does the gate fail a model that is the same, or worse?

`python -m benchmarks.compare` uses the demo's recorded model. With the public data's folder, it also uses the
repeated runs in `hosted/`: lines with a `question`, and by model its `replies` and `choices`.
"""

import argparse
import gzip
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import orjson

from alerts.compare.values import GateResult
from detectors.checks import score
from detectors.conversation import Prompt, Reply, Turn
from detectors.inference import infer
from detectors.observation import Metric
from monitor.clock import utc_now
from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.replay.outcome import CallOutcome
from monitor.tools.compare.gate import run_gate
from monitor.tools.compare.panel import ProbeFinder
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import Side, Task, Trial
from monitor.tools.demo.provider import RecordedModel, recorded_prompts
from monitor.tools.preview import Previewer

HOSTED_PANEL = 50
PANELS = (120, 60, 30)
VARIANTS = {"base": "itself", "hidden": "a hidden prompt", "int4": "4-bit weights"}
DRAWS = 400  # For each probe, to stand for its recorded replies.
NOWHERE = Endpoint(name="recorded", base_url="http://127.0.0.1/v1")


def probes(config: Config) -> list[Task]:
    """As the command makes them from a log: redacted, with inferred checks."""
    records = ({"route": p["route"], "request": {"messages": p["messages"]}} for p in recorded_prompts())
    with TemporaryDirectory() as folder:
        log = Path(folder, "logs.jsonl")
        log.write_bytes(b"\n".join(map(orjson.dumps, records)))
        return ProbeFinder(Previewer(config), (), lambda _: None).find([Side("old", NOWHERE, "base")], log)


def recorded_trials(tasks: list[Task], variant: str) -> dict[int, list[Trial]]:
    """Each different reply is scored once, and listed as often as it was drawn."""
    model, sent, trials = RecordedModel(), CallOutcome(utc_now()), {}
    model.serve(variant)
    for task in tasks:
        choices = (model.respond(task.body)["choices"][0] for _ in range(DRAWS))
        drawn = Counter(Reply(c["message"]["content"], finish=c["finish_reason"]) for c in choices)
        scored = {reply: Trial(task, sent, score(task.checklist, reply)) for reply in drawn}
        trials[task.probe] = [scored[reply] for reply in drawn.elements()]
    return trials


def one_run(config: Config, tasks: list[Task], trials: dict, variant: str, size: int, seed: int):
    draw = random.Random(f"{variant} {size} {seed}")
    old, new = Side("old", NOWHERE, "base"), Side("new", NOWHERE, variant)
    panel = draw.sample(tasks, size)
    plan = Plan({old: panel, new: panel}, {old: [], new: []}, config.compare.repeats, config)

    def send(sendings):
        return [draw.choice(trials[side.model][task.probe]) for side, task in sendings]

    run = run_gate(plan, send, draw)
    return run.verdicts[new] is GateResult.REGRESSION, run.rounds


def hosted_trials(file: Path) -> tuple[list[Task], dict[str, dict[int, list[Trial]]], list[dict]]:
    """By model and probe, the replies in the order of the runs."""
    lines = list(map(orjson.loads, gzip.decompress(file.read_bytes()).splitlines()))
    tasks, trials, sent = [], defaultdict(dict), CallOutcome(utc_now())
    for number, line in enumerate(lines):
        body = {"messages": [{"role": "user", "content": line["question"]}]}
        checks = infer(Prompt((Turn("user", line["question"]),)))
        tasks.append(task := Task(number, "questions", "openai-chat", body, False, checks, 300))
        for model, replies in line["replies"].items():
            trials[model][number] = [Trial(task, sent, score(checks, Reply(text))) for text in replies]
    return tasks, trials, lines


def hosted_run(tasks: list[Task], trials: dict, models: tuple[str, str], repeats: int, seed: int) -> set:
    """The metrics that fail. No recorded run is used twice, so the sides never share a reply."""
    draw = random.Random(seed)
    old, new = (Side(name, NOWHERE, model) for name, model in zip(("old", "new"), models, strict=True))
    runs = {model: draw.sample(range(n := min(map(len, trials[model].values()))), n) for model in models}
    panel, used = draw.sample(tasks, HOSTED_PANEL), Counter()

    def reply(model: str, probe: int) -> Trial:
        used[model, probe] += 1
        return trials[model][probe][runs[model][used[model, probe] - 1]]

    plan = Plan({old: panel, new: panel}, {old: [], new: []}, repeats, Config())
    run = run_gate(plan, lambda sendings: [reply(side.model, task.probe) for side, task in sendings], draw)
    return {row.change.metric for row in run.rows[new] if row.regression}


def print_hosted(folder: Path, runs: int) -> None:
    print(f"| task | old | new | repeats | choices that differ | fails, of {runs} | on answers | on shape |")
    print("| --- " * 8 + "|")
    for file in sorted(folder.glob("*.jsonl.gz")):
        tasks, trials, lines = hosted_trials(file)
        recorded = {model: min(map(len, own.values())) for model, own in trials.items()}
        for old in (model for model, number in recorded.items() if number >= 4):
            same = [(old, repeats) for repeats in sorted({1, 2, recorded[old] // 2})]
            for new, repeats in same + [
                (m, min(n, recorded[old], 6)) for m, n in recorded.items() if m != old
            ]:
                differ = fmean(line["choices"][old][0] != line["choices"][new][-1] for line in lines)
                failed = [hosted_run(tasks, trials, (old, new), repeats, seed) for seed in range(runs)]
                counts = (sum(metric in each for each in failed) for metric in (Metric.ANSWERS, Metric.SHAPE))
                names = file.name.partition(".")[0], old, "itself" if new == old else new
                cells = (*names, repeats, f"{differ:.0%}", sum(map(bool, failed)), *counts)
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_recorded(runs: int) -> None:
    config = Config()
    tasks = probes(config)
    trials = {variant: recorded_trials(tasks, variant) for variant in VARIANTS}
    print(f"| The original against | probes | gate fails, of {runs} runs | mean repeats |")
    print("| --- | --- | --- | --- |")
    for variant, name in VARIANTS.items():
        for size in PANELS:
            results = [one_run(config, tasks, trials, variant, size, seed) for seed in range(runs)]
            failed, rounds = zip(*results, strict=True)
            print(
                f"| {name} | {size} | {sum(failed)} ({fmean(failed):.1%}) | {fmean(rounds):.1f} |", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--runs", type=int, default=100)
    asked = parser.parse_args()
    print_recorded(asked.runs)
    if asked.folder:
        print_hosted(asked.folder / "hosted", asked.runs)


if __name__ == "__main__":
    main()
