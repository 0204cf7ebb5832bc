"""How many cycles the whole policy needs to page on the recorded real replies, as under `run --cycles`."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from random import Random
from statistics import median

from benchmarks.change.streams import PROMPTS, recorded_rows
from benchmarks.tables import header, row
from detectors import conversation
from detectors.checks import score
from detectors.inference import infer
from detectors.policy.inputs import ObservedReply, ReplayResult
from detectors.policy.settings import HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRequest, SimulatedRoute

RUNS, STEADY_CYCLES, CYCLES = 20, 12, 10


@cache
def scored(variant: str) -> dict[str, list[ObservedReply]]:
    turns = {
        p["id"]: tuple(conversation.Turn(m["role"], m["content"]) for m in p["messages"]) for p in PROMPTS
    }
    replies = defaultdict(list)
    for record in recorded_rows(variant):
        checklist = infer(conversation.Prompt(turns[record["id"]]))
        for text, finish in record["replies"]:
            card = score(checklist, conversation.Reply(text, finish=finish))
            replies[record["id"]].append(ObservedReply(card.observation, text))
    return replies


@dataclass
class RecordedRoute(SimulatedRoute):
    unused: list[str] = field(default_factory=list)
    variant: str = "base"
    prompts: dict[SimulatedRequest, str] = field(default_factory=dict)

    def new_request(self, rng: Random) -> SimulatedRequest:
        request = super().new_request(rng)
        self.prompts[request] = self.unused.pop(rng.randrange(len(self.unused)))
        return request

    def replay(self, request: SimulatedRequest, rng: Random) -> ReplayResult:
        return rng.choice(scored(self.variant)[self.prompts[request]])


def trial(variant: str, probes: int, broken: int, seed: int) -> tuple[list[float], list[float], int, int]:
    """Cycles to each broken route's page and, after a fix, to its recovery; then wrong pages and notices."""
    names = sorted({prompt["route"] for prompt in PROMPTS})
    routes = [
        RecordedRoute(cost=100, distinct=probes, unused=[p["id"] for p in PROMPTS if p["route"] == name])
        for name in names
    ]
    daemon = SimulatedDaemon(routes, Settings(panel_size=probes, per_cycle=probes, paced=False), seed)
    daemon.run(STEADY_CYCLES * HOUR)
    hit = [(seed + offset) % len(routes) for offset in range(broken)]
    delays = []
    for served, event in ((variant, "regression"), ("base", "recovered")):
        for watch in hit:
            routes[watch].variant = served
        start = daemon.now
        daemon.run(CYCLES * HOUR)
        first = {
            f.watch: (time - start) / HOUR + 1 for time, f in reversed(daemon.findings) if f.event == event
        }
        delays.append([first.get(watch, math.inf) for watch in hit])
    recoveries = [back for paged, back in zip(*delays, strict=True) if paged < math.inf]
    wrong = sum(page.watch not in hit or page.cause != "upstream" for _, page in daemon.pages)
    return delays[0], recoveries, wrong, sum(finding.event == "notice" for _, finding in daemon.findings)


def main() -> None:
    header(
        "change", "probes", "routes changed", "first page", "of them paged", "recovery", "wrong", "notices"
    )
    for variant in ("hidden", "int4"):
        for probes, broken in ((30, 4), (30, 1), (10, 4), (5, 4)):
            pages, recoveries, wrong, notices = zip(
                *(trial(variant, probes, broken, s) for s in range(RUNS)), strict=True
            )
            paged = sum(delay < math.inf for run in pages for delay in run) / (RUNS * broken)
            back = median([delay for run in recoveries for delay in run] or [math.inf])
            figures = f"{median(map(min, pages)):g}", f"{paged:.0%}", f"{back:g}", sum(wrong), sum(notices)
            row(variant, probes, f"{broken} of 4", *figures)


if __name__ == "__main__":
    main()
