"""The daemon's intake and watch jobs, on a simulated clock and with no database."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from detectors.checks.learning import Example
from detectors.findings import Change, Finding
from detectors.policy.budget import Funds, funds
from detectors.policy.inputs import DeploymentView, ProbeView, ReplayResult, WatchView
from detectors.policy.live import LiveLane, Logged
from detectors.policy.panel_learning import learn
from detectors.policy.panel_renewal import probes_wanted
from detectors.policy.pool import POOL_SIZE, PoolPolicy
from detectors.policy.round import RoundResult
from detectors.policy.settings import DAY, Settings
from detectors.policy.simulation.route import SimulatedRequest, SimulatedRoute, allocation_of
from detectors.policy.status import WatchStatus
from detectors.policy.thresholds import DAYS_KEPT

INTAKE_EVERY = 120.0


@dataclass
class SimulatedJob:
    watches: list[int]
    pool: PoolPolicy = field(default_factory=PoolPolicy)
    due: float = 0
    result: RoundResult | None = None


class SimulatedDaemon:
    """A watch's id is its place in `routes`. Nothing here enforces the cap, so `spent` tests the pacing."""

    def __init__(
        self,
        routes: Sequence[SimulatedRoute],
        settings: Settings,
        seed: int = 0,
        only: Sequence[int] | None = None,
    ) -> None:
        """With `only`, the other watches are not simulated, and just spend their calm share."""
        self.routes, self.settings, self.rng = routes, settings, Random(seed)
        self.allocation = allocation_of(routes, settings)
        simulated = range(len(routes)) if only is None else only
        self.jobs = [SimulatedJob(watches) for watches in _pools(routes, simulated)]
        others = (share for watch, share in self.allocation.shares.items() if watch not in simulated)
        self.spent_elsewhere = sum(share.spending for share in others)  # In a cycle.
        self.lanes = [LiveLane() for _ in routes]
        self.panels: list[list[ProbeView]] = [[] for _ in routes]
        self.requests: dict[int, SimulatedRequest] = {}
        self.accepted: set[int] = set()  # Watches whose next round starts a new baseline.
        self.trips: dict[str, Change] = {}
        self.probes_made = 0
        self.now = 0.0
        self.last_intake: float | None = None
        self.intake_every = settings.every
        self.most_per_watch = 100  # In one intake, to keep long runs quick.
        self.findings: list[tuple[float, Finding]] = []
        self.spent: Counter[int] = Counter()  # By day, in millionths so that the sum is exact.
        self.replays = 0

    @property
    def pages(self) -> list[tuple[float, Finding]]:
        return [(time, finding) for time, finding in self.findings if finding.event == "regression"]

    @property
    def statuses(self) -> dict[int, WatchStatus]:
        return {watch: s for job in self.jobs if job.result for watch, s in job.result.statuses.items()}

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Do all that falls due in that time, or stop as soon as `until` holds."""
        end = self.now + seconds
        while True:
            intake = 0 if self.last_intake is None else self.last_intake + self.intake_every
            moment = max(min(intake, *(job.due for job in self.jobs)), self.now)
            self.now = min(moment, end)
            if moment >= end:
                return
            if intake <= moment:
                self._intake()
            for job in self.jobs:
                if job.due <= moment:
                    self._round(job)
            if until():
                return

    def next_page(self, limit: float) -> tuple[float, Finding | None]:
        """Run until a page comes; give the time of it, which is infinite if none came within `limit`."""
        earlier = len(self.pages)
        self.run(limit, until=lambda: self.pages[earlier:])
        return next(iter(self.pages[earlier:]), (math.inf, None))

    def trip(self, deployment: str, change: Change) -> None:
        """The deployment's tripwire has tripped."""
        self.trips[deployment] = change
        for job in self.jobs:
            if self.routes[job.watches[0]].deployment == deployment and self.settings.paced:
                job.due = self.now

    def replay(self, route: SimulatedRoute, probe: ProbeView) -> tuple[ReplayResult, Example | None]:
        """A simulation with real replies also gives what the probe can learn from each."""
        return route.replay(self.requests[probe.id], self.rng), None

    def _intake(self) -> None:
        span = self.intake_every if self.last_intake is None else self.now - self.last_intake
        self.last_intake = self.now
        logged = sum(route.traffic for route in self.routes) * span / DAY
        sampled = min(self.settings.sampled_per_day * span / DAY / logged, 1)
        for job in self.jobs:
            for watch in job.watches:
                route = self.routes[watch]
                size = int(min(route.traffic * span / DAY * sampled, self.most_per_watch) + self.rng.random())
                if self._feed_lane(watch, size) and self.settings.paced:
                    job.due = self.now
                self._fill_panel(watch)

    def _feed_lane(self, watch: int, size: int) -> bool:
        route, lane = self.routes[watch], self.lanes[watch]
        if route.logs_replies:
            sample = [route.log(self.rng) for _ in range(size)]
        else:
            sample = (
                [] if lane.signal.revisions == (route.revision,) else [Logged(None, route.revision)] * size
            )
        return lane.update(sample, self.now, self.settings)

    def _fill_panel(self, watch: int) -> None:
        route, panel = self.routes[watch], self.panels[watch]
        size = self.allocation.shares[watch].panel_size
        wanted = probes_wanted(panel, size, self.lanes[watch].signal, self.now, self.settings)
        count = wanted.get(route.revision, 0) + wanted.get(None, 0)
        if route.distinct is not None:
            count = min(count, route.distinct - sum(probe.revision == route.revision for probe in panel))
        for _ in range(count):
            self.probes_made += 1
            self.requests[self.probes_made] = route.new_request(self.rng)
            panel.append(ProbeView(self.probes_made, route.revision, route.cost, self.now))

    def _funds(self, day: int) -> Funds:
        def spent(day: int, seconds: float = DAY) -> float:
            return self.spent[day] / 1e6 + self.spent_elsewhere * seconds / self.settings.every

        earlier = range(max(day - DAYS_KEPT, 0), day) if self.settings.carries_over else ()
        cap = self.settings.daily_cap
        return funds(cap, spent(day, self.now % DAY), [cap - spent(each) for each in earlier])

    def _round(self, job: SimulatedJob) -> None:
        day = int(self.now // DAY)
        watches = [
            WatchView(w, self.panels[w], self.lanes[w].signal, w in self.accepted) for w in job.watches
        ]
        self.accepted -= set(job.watches)
        owners = {probe.id: self.routes[w] for w in job.watches for probe in self.panels[w]}
        deployment = self.routes[job.watches[0]].deployment
        others = (j for j in self.jobs if j is not job and self.routes[j.watches[0]].deployment == deployment)
        elsewhere = any(state.paged_upstream for other in others for state in other.pool.watches.values())
        around = DeploymentView(elsewhere, self.trips.get(deployment))

        round_ = job.pool.begin(watches, self.allocation, self.settings, self.now, self._funds(day), around)
        outcomes, examples = [], []
        for probe in round_.probes:
            outcome, example = self.replay(owners[probe.id], probe)
            outcomes.append(outcome)
            examples += [(probe.id, example)] if example else []
        job.result = result = round_.finish(outcomes, self.now)
        for view in (view for view in watches if examples and not job.pool.in_question(view.id)):
            learn(view, examples)

        self.spent[day] += round(sum(probe.cost for probe in round_.probes) * 1e6)
        self.replays += len(outcomes)
        self.findings += [(self.now, finding) for finding in result.findings]
        job.due = result.next_round if self.settings.paced else self.now + self.settings.every
        for id in result.retire:
            del self.requests[id]
        for watch in job.watches if result.retire else ():
            self.panels[watch] = [probe for probe in self.panels[watch] if probe.id in self.requests]


def _pools(routes: Sequence[SimulatedRoute], watches: Sequence[int]) -> list[list[int]]:
    deployments: dict[str, list[int]] = {}
    for watch in watches:
        deployments.setdefault(routes[watch].deployment, []).append(watch)
    return [all_[i : i + POOL_SIZE] for all_ in deployments.values() for i in range(0, len(all_), POOL_SIZE)]
