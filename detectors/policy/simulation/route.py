"""A simulated watch. Change its fields in mid-run to make things happen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from detectors.observation import Metric, Observation
from detectors.policy.budget import Allocation, Demand, allocate
from detectors.policy.inputs import Miss, ObservedReply, ReplayResult
from detectors.policy.live import Logged
from detectors.policy.settings import Settings

_CONCENTRATION = 3  # Of the prompts' pass rates: a quarter of the variance lies between prompts.


class SimulatedRequest(NamedTuple):
    revision: str
    pass_rate: float
    length: float
    luck: float  # At temperature 0, this stands in for the dice.


@dataclass
class SimulatedRoute:
    deployment: str = "main"
    traffic: float = 50_000  # Requests a day.
    cost: float = 1
    priority: float = 1
    pass_rate: float = 0.85
    distinct: int | None = None  # How many different prompts a revision has; by default, no end of them.
    deterministic: bool = False
    logs_replies: bool = False  # Whether the live lane has anything to score.
    revision: str = "original"
    # The provider's side, which shows in both lanes:
    drop: float = 0
    stretch: float = 1  # Multiplies the length.
    broken: float = 0  # The share of replies that are invalid JSON.
    huge: float = 0  # The share that are 50 times their usual length.
    errors: float = 0
    model: str = "model-1"
    # The user's side:
    revision_drops: dict[str, float] = field(default_factory=dict)
    traffic_drop: float = 0

    def new_request(self, rng: Random) -> SimulatedRequest:
        mean = self.pass_rate - self.revision_drops.get(self.revision, 0) - self.traffic_drop
        mean = min(max(mean, 0.001), 0.999)
        own_rate = rng.betavariate(_CONCENTRATION * mean, _CONCENTRATION * (1 - mean))
        return SimulatedRequest(self.revision, own_rate, rng.lognormvariate(6, 0.5), rng.random())

    def replay(self, request: SimulatedRequest, rng: Random) -> ReplayResult:
        if self.errors and rng.random() < self.errors:
            return Miss("error")
        return ObservedReply(self.observe(request, rng), model=self.model)

    def log(self, rng: Random) -> Logged:
        return Logged(self.observe(self.new_request(rng), rng), self.revision, self.model)

    def observe(self, request: SimulatedRequest, rng: Random) -> Observation:
        dice = request.luck if self.deterministic else rng.random()
        passed = dice < request.pass_rate * (1 - self.drop / self.pass_rate)
        length = request.length * self.stretch * (1 if self.deterministic else math.exp(rng.gauss(0, 0.3)))
        if self.huge and rng.random() < self.huge:
            length *= 50
        broken = bool(self.broken) and rng.random() < self.broken
        rates = {Metric.CONSTRAINTS: int(passed), Metric.FORMAT: int(not broken)}
        return Observation(rates, round(length), broken=Metric.FORMAT if broken else None)


def allocation_of(routes: Sequence[SimulatedRoute], settings: Settings) -> Allocation:
    """The budget's split, in which a watch's id is its place in `routes`."""
    return allocate(
        settings, [Demand(i, route.traffic, route.priority, route.cost) for i, route in enumerate(routes)]
    )
