"""What the jobs share: one of each for a daemon."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from detectors.policy.budget import Allocation, Demand, allocate
from monitor.clock import Clock, utc_now
from monitor.config import Config
from monitor.config.replay import policy_settings
from monitor.health.pulse import Pulse
from monitor.panel.probes import ProbeMaker
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.replayer import Replayer
from monitor.scoring import Scorer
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
        settings = policy_settings(config.replay, config.paging, paced=paced)
        life = min(settings.probe_life, config.privacy.retention.total_seconds())
        self.settings = replace(settings, probe_life=life)
        self.scorer = Scorer(config)
        self.cap = DailyCap(store, config.replay.budget, clock)
        self.replayer = Replayer(config.endpoints, self.cap, StoredReplicas(store))
        self.key = key_of_store(config, store)
        self.redactor = Redactor(config.privacy, self.key)
        self.probes = ProbeMaker(config, self.scorer, self.redactor, self.key)
        self.safe_name = lru_cache(maxsize=1024)(self._safe_name)

    def allocation(self, watches: Iterable[Watch]) -> Allocation:
        """The budget, shared among those of the installation's watches that can be replayed."""
        demands = [
            Demand(watch.id, watch.requests_per_day, route.priority, watch.cost_per_replay)
            for watch in watches
            if watch.endpoint and watch.cost_per_replay
            if not (route := self.config.route(watch.route)).numbers_only
        ]
        return allocate(self.settings, demands)

    def _safe_name(self, name: str | None) -> str | None:
        """A served model, fingerprint or host, fit to store: a provider may write anything there."""
        try:
            return self.redactor.identifier(name[:200]) if name else None
        except RedactionFailed:
            return None
