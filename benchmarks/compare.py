"""How often does the gate fail a model that is the same, or worse? `python -m benchmarks.compare`."""

import random
from collections import Counter
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import orjson

from alerts.compare.values import GateResult
from detectors.checks import score
from detectors.conversation import Reply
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

RUNS = 200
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


def main() -> None:
    config = Config()
    tasks = probes(config)
    trials = {variant: recorded_trials(tasks, variant) for variant in VARIANTS}
    print(f"| The original against | probes | gate fails, of {RUNS} runs | mean repeats |")
    print("| --- | --- | --- | --- |")
    for variant, name in VARIANTS.items():
        for size in PANELS:
            runs = [one_run(config, tasks, trials, variant, size, seed) for seed in range(RUNS)]
            failed, rounds = zip(*runs, strict=True)
            print(
                f"| {name} | {size} | {sum(failed)} ({fmean(failed):.1%}) | {fmean(rounds):.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
