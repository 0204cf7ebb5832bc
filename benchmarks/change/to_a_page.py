"""The replays that the whole policy takes from a change to its page, which is what a user pays for."""

import math
from dataclasses import dataclass, field
from statistics import median

from benchmarks.change.streams import BASELINE_ROUNDS, CHANGED_ROUNDS, LOOK_EVERY, Corpus
from detectors.observation import Metric, Observation
from detectors.policy.inputs import ObservedReply
from detectors.policy.settings import HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute

RUNS, PROBES = 9, 40


@dataclass
class CorpusRoute(SimulatedRoute):
    """Replies are drawn with replacement, since a surge can need more than were recorded."""

    base: Corpus = field(default_factory=dict)
    variant: Corpus = field(default_factory=dict)
    share: float = 0
    unused: list = field(default_factory=list)

    def new_request(self, rng):
        return self.unused.pop(rng.randrange(len(self.unused)))

    def replay(self, request, rng):
        reply = rng.choice((self.variant if rng.random() < self.share else self.base)[request])
        return ObservedReply(Observation({Metric.CONSTRAINTS: reply.passed}, len(reply.text)), reply.text)


def replays_to_a_page(base: Corpus, variant: Corpus, share: float) -> float:
    """On the pass rate or the length, in cycles of `LOOK_EVERY` replays. The median of a few runs."""
    taken = []
    for seed in range(RUNS):
        route = CorpusRoute(base=base, variant=variant, unused=sorted(base))
        settings = Settings(panel_size=PROBES, per_cycle=LOOK_EVERY, paced=False)
        daemon, cycles_a_round = SimulatedDaemon([route], settings, seed), PROBES // LOOK_EVERY
        daemon.run(BASELINE_ROUNDS * cycles_a_round * HOUR)
        route.share, before = share, daemon.replays
        _, page = daemon.next_page(CHANGED_ROUNDS * cycles_a_round * HOUR)
        taken.append(daemon.replays - before if page else math.inf)
    return median(taken)
