"""What the jobs share: one of each for a daemon."""

import threading
from collections.abc import Iterable
from functools import lru_cache, partial

from detectors.policy.budget import Allocation, Demand, allocate
from monitor.clock import Clock, utc_now
from monitor.config import Config
from monitor.daemon.liveness import Pulse
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.probes.costs import Tariff, refuse_unpriced_judge
from monitor.probes.maker import ProbeMaker
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed, destination
from monitor.routes.labels import Labels
from monitor.routes.streams import served_of
from monitor.store.database import Store
from monitor.store.keys import key_of_store
from monitor.store.replicas import StoredReplicas
from monitor.store.spending import DailyCap
from monitor.store.tables import Watch


class Runtime:
    """Unless `paced`, cycles run back to back and the budget is only a cap."""

    def __init__(self, config: Config, store: Store, *, paced: bool, clock: Clock = utc_now) -> None:
        self.config = config
        self.store = store
        self.clock = clock
        self.stopping = threading.Event()
        self.pulse = Pulse()
        self.settings = config.policy(paced=paced)
        refuse_unpriced_judge(config)
        self.scorer = Scorer(config)
        self.cap = DailyCap(store, config.replay.budget, clock)
        self.replayer = Replayer(config.endpoints, self.cap, StoredReplicas(store))
        self.key = key_of_store(config, store)
        self.redactor = Redactor(config.privacy, self.key)
        self.probes = ProbeMaker(config, self.scorer, self.redactor, self.key)
        self.labels = Labels(config, self.redactor, self.key)
        self._destination = lru_cache(maxsize=4096)(partial(destination, config))
        self.safe_name = lru_cache(maxsize=1024)(self._safe_name)

    def tariff(self, watch: Watch) -> Tariff | NotReplayed:
        """What the watch's replays cost, or why it has none."""
        endpoint = self._destination(watch.route, served_of(watch), watch.redacted_under)
        if isinstance(endpoint, NotReplayed):
            return endpoint
        if endpoint.name != watch.endpoint:
            return NotReplayed(f"its requests now count for the same route on {endpoint.name}")
        return Tariff.under(self.config, watch.route, endpoint, watch.model)

    def allocation(self, watches: Iterable[Watch]) -> Allocation:
        """The budget, shared among those of the installation's watches that can be replayed."""
        demands = [
            Demand(
                watch.id, watch.requests_per_day, self.config.route(watch.route).priority, watch.replay_cost
            )
            for watch in watches
            if watch.replay_cost is not None and isinstance(self.tariff(watch), Tariff)
        ]
        return allocate(self.settings, demands)

    def _safe_name(self, name: str | None) -> str | None:
        """A served model, fingerprint or host, fit to store: a provider may write anything there."""
        try:
            return self.redactor.identifier(name[:200]) if name else None
        except RedactionFailed:
            return None
