"""The whole policy on real replies, with each probe learning its usual shape and values, as in the daemon.

python -m benchmarks.answers DATA_FOLDER [YEARS]
"""

import gzip
import json
import math
import re
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean, median

from benchmarks.change.streams import PROMPTS, recorded_rows
from benchmarks.tables import header, row
from detectors.checks import score
from detectors.checks.learning import example_of
from detectors.checks.traits import TraitMaker
from detectors.conversation import Prompt, Reply, Turn
from detectors.inference import infer
from detectors.observation import Metric
from detectors.policy.inputs import ObservedReply
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute

PROBES, STEADY_CYCLES, RUNS = 30, 12, 40
UNCHANGED = (
    ("navigate", "gpt-3.5-turbo"),
    ("navigate", "gpt-4o+schema"),
    ("logical_deduction", "gpt-3.5-turbo"),
    ("logical_deduction", "gpt-4o+schema"),
    ("public_relations", "gpt-4o+schema"),
)
BACK_TO_BACK = Settings(panel_size=PROBES, per_cycle=PROBES, paced=False)


@cache
def scored(prompt: Prompt, reply: Reply):
    card = score(infer(prompt), replace(reply, prompt=prompt))
    return card, example_of(card, TraitMaker(lambda text: f"{hash(text):x}"), prompt)


@dataclass
class RealRoute(SimulatedRoute):
    """Each prompt has its recorded replies, of which `runs` may be drawn."""

    replies: dict[Prompt, list[Reply]] = field(default_factory=dict)
    runs: slice = field(default_factory=lambda: slice(None))
    slowness: float = 1

    def new_request(self, rng):
        return rng.choice(list(self.replies))


class RealDaemon(SimulatedDaemon):
    def replay(self, route, probe):
        prompt = self.requests[probe.id]
        reply = self.rng.choice(route.replies[prompt][route.runs])
        card, example = scored(prompt, reply)
        card, _ = probe.memory.usual.compared(card, example)
        latency = 1000 * route.slowness * self.rng.lognormvariate(0, 0.4)
        seen = replace(card.observation, expenses={Metric.LATENCY: latency, Metric.COST: len(reply.text) / 4})
        return ObservedReply(seen, reply.text), example


@cache
def questions(folder: Path, task: str):
    with gzip.open(folder / "hosted" / f"{task}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def prompt_of(question):
    return Prompt((Turn("user", question["question"]),))


def hosted(folder, task, model, rng):
    """The runs are in one random order for all questions, so that a whole run can differ from the next."""
    asked = questions(folder, task)
    order = rng.sample(range(runs := len(asked[0]["replies"][model])), runs)
    return {prompt_of(q): [Reply(q["replies"][model][run] or "") for run in order] for q in asked}


def unchanged(folder):
    """In a split, it learns from most of the runs alone, and then gets only the others, again and again."""
    header("unchanged", "answers that differ between runs", "pages, run after run", "pages, in a split")
    for task, model in UNCHANGED:
        pages = Counter()
        for seed, split in product(range(RUNS), (False, True)):
            route = RealRoute(cost=1, replies=hosted(folder, task, model, Random(f"order {seed}")))
            daemon, runs = RealDaemon([route], BACK_TO_BACK, seed), len(next(iter(route.replies.values())))
            for cycle in range(2 * STEADY_CYCLES):
                part = slice(runs * 3 // 5) if cycle < STEADY_CYCLES else slice(runs * 3 // 5, None)
                route.runs = part if split else slice(cycle % runs, cycle % runs + 1)
                daemon.run(HOUR)
            pages[split] += bool(daemon.pages)
        differ = fmean(q["choices"][model][0] != q["choices"][model][1] for q in questions(folder, task))
        row(f"{task}, {model}", f"{differ:.0%}", *(f"{pages[split]} of {RUNS}" for split in (False, True)))


def with_changed_answers(folder, task, model, share, rng):
    """That share of the questions gets a real reply of the model's to a question with another answer."""
    asked = [q for q in questions(folder, task) if q["choices"][model][0]]
    replies = {}
    for question in rng.sample(asked, round(share * len(asked))):
        other = rng.choice([q for q in asked if q["choices"][model][0] != question["choices"][model][0]])
        old, new = question["choices"][model][0], other["choices"][model][0]
        last = re.compile(rf"(?s)(.*)\b{old}\b")
        texts = (last.sub(rf"\g<1>{new}", text) for text in question["replies"][model] if text)
        replies[prompt_of(question)] = list(map(Reply, texts))
    return replies


def swaps(folder):
    header("change", "answers that differ", "paged within 3 cycles", "within 6", "median cycles", "metrics")
    real = [("navigate", "gpt-3.5-turbo", new) for new in ("llama3-8b", "mixtral-8x7b", "gemini-1.5-pro")]
    made = [*((*pair, 0.3) for pair in UNCHANGED), (*UNCHANGED[2], 0.15)]
    for task, old, new in (*real, *made):
        delays, metrics = [], Counter()
        for seed in range(RUNS):
            route = RealRoute(cost=1, replies=hosted(folder, task, old, rng := Random(f"change {seed}")))
            daemon = RealDaemon([route], BACK_TO_BACK, seed)
            daemon.run(STEADY_CYCLES * HOUR)
            is_real, start = isinstance(new, str), daemon.now
            route.replies |= (
                hosted(folder, task, new, rng)
                if is_real
                else with_changed_answers(folder, task, old, new, rng)
            )
            time, page = daemon.next_page(6 * HOUR)
            delays.append((time - start) / HOUR + 1)
            metrics.update(change.metric.value for change in (page.changes if page else ()))
        differ = real_share(folder, task, old, new) if is_real else new
        within = (f"{sum(delay <= cycles for delay in delays)} of {RUNS}" for cycles in (3, 6))
        name = f"{task}: {old} to {new if is_real else 'itself, with answers replaced'}"
        row(name, f"{differ:.0%}", *within, f"{median(delays):g}", dict(metrics.most_common(3)))


def real_share(folder, task, old, new):
    choices = [(q["choices"][old][0], q["choices"][new][0]) for q in questions(folder, task)]
    return sum(a != b for a, b in choices if a and b) / sum(bool(a and b) for a, b in choices)


def quiet_years(folder, years):
    """Ten watches, on hosted models and on a weak one at temperature 0.7. Latency triples each day."""
    prompts = {p["id"]: Prompt(tuple(Turn(m["role"], m["content"]) for m in p["messages"])) for p in PROMPTS}
    weak = {
        r["id"]: [Reply(text, finish=finish) for text, finish in r["replies"]] for r in recorded_rows("base")
    }
    names = sorted({prompt["route"] for prompt in PROMPTS})
    panels = [{prompts[p["id"]]: weak[p["id"]] for p in PROMPTS if p["route"] == name} for name in names]
    panels += [hosted(folder, *pair, Random(0)) for pair in (*UNCHANGED, UNCHANGED[0])]
    routes = [RealRoute(cost=1, replies=replies) for replies in panels]
    daemon = RealDaemon(routes, Settings(daily_cap=700), seed=0)
    for hour in range(0, round(years * 365 * 24), 4):
        for route in routes:
            route.slowness = 1 + 2 * max(math.sin(2 * math.pi * hour * HOUR / DAY), 0)
        daemon.run(4 * HOUR)
    notices = Counter(c.metric.value for _, f in daemon.findings if f.event == "notice" for c in f.changes)
    header("years of 10 watches", "replays", "false pages", "notices")
    row(years, f"{daemon.replays:,}", len(daemon.pages), dict(notices))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("This needs the public data: give its folder.")
    unchanged(data := Path(sys.argv[1]))
    swaps(data)
    quiet_years(data, float(sys.argv[2]) if sys.argv[2:] else 4)
