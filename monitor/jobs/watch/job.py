"""Watch: one round of replays for a pool, and what the policy makes of it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from detectors.policy.inputs import DeploymentView, WatchView
from detectors.policy.live_summary import LiveSummary
from detectors.policy.memory import Memory
from detectors.policy.panel_learning import learn
from detectors.policy.pool import PoolPolicy
from detectors.policy.settings import Settings
from monitor.clock import Clock
from monitor.config import Config
from monitor.incidents.lifecycle import as_finding, record_findings
from monitor.jobs.watch.habits import HabitScorer
from monitor.jobs.watch.panel_updates import PanelUpdater
from monitor.jobs.watch.saving import save_crash, save_pool, save_replays, save_watch
from monitor.jobs.watch.sending import RoundSender, results_of
from monitor.privacy.redactor import Redactor
from monitor.probes.costs import Tariff, Tariffs
from monitor.probes.maker import as_view
from monitor.probes.replays import ScoredReplay
from monitor.store.database import DatabaseError
from monitor.store.incidents import Incident, open_regressions
from monitor.store.leases import Lease, LeaseLost
from monitor.store.panels import active_watches
from monitor.store.spending import DailyCap
from monitor.store.tables import Pool, Probe, Watch
from monitor.store.tripwires import recent_trip
from monitor.watches.state import RoundFacts

log = logging.getLogger(__name__)

# A grader's turn to score the replays again. It is given the watches, each probe's memory and what its
# calls with no answer may cost, and says what they did cost.
Regrade = Callable[[Lease, Sequence[ScoredReplay], Sequence[Watch], Mapping[int, Memory], float], float]


@dataclass(frozen=True)
class WatchJob:
    config: Config
    settings: Settings
    cap: DailyCap
    tariffs: Tariffs
    updater: PanelUpdater
    sender: RoundSender
    regrade: Regrade
    habits: HabitScorer
    redactor: Redactor
    clock: Clock

    def run(self, pool_id: int, lease: Lease) -> None:
        try:
            self._play_round(pool_id, lease)
        except (LeaseLost, DatabaseError):
            raise
        except Exception as error:
            log.exception("round failed", extra={"pool": pool_id})
            with lease.write() as session:
                save_crash(session, self.config, pool_id, error, self.clock())

    def _play_round(self, pool_id: int, lease: Lease) -> None:
        with lease.store.read() as session:
            pool = session.get_one(Pool, pool_id)
            installation = active_watches(session)
            incidents = open_regressions(session)
            spent = self.cap.spent_today(session)
            trip = recent_trip(session, pool.endpoint, pool.model, self.clock())
        funds = self.cap.funds(spent)
        watches = {watch.id: watch for watch in installation if watch.pool_id == pool_id}
        stated = {watch.id: as_finding(incident) for incident, watch in incidents if watch.id in watches}
        policy = PoolPolicy.from_json(pool.state)
        for id in watches:
            policy.follow(id, stated.get(id))
        panels = self.updater.current_panels(lease, watches, policy.in_question)
        views = [self._view(watch, panels[id]) for id, watch in watches.items()]

        # A change is dated by this time, so that its onset precedes the replays that show it.
        began = self.clock().timestamp()
        round_ = policy.begin(
            views,
            self.tariffs.allocation(installation),
            self.settings,
            began,
            funds,
            DeploymentView(any(_is_in_other_pool(pool, *pair) for pair in incidents), trip),
        )
        replays = self.sender.send(lease, pool, round_)
        lost = sum(replay.call.lost for replay in replays)
        memories = {probe.id: probe.memory for view in views for probe in view.probes}
        lost += self.regrade(lease, replays, list(watches.values()), memories, round_.loss_limit - lost)
        for replay in replays:
            id = replay.probe.watch_id
            self.habits.score(
                replay, watches[id].route, memories[replay.probe.id], calm=not policy.in_question(id)
            )
        now = self.clock()
        result = round_.finish(results_of(round_, replays), began, lost)
        eventful = {id for id in watches if policy.in_question(id) or id in stated}
        for view in (view for view in views if view.id not in eventful):
            learn(view, ((replay.probe.id, replay.to_learn) for replay in replays if replay.to_learn))
        for replay in replays:
            replay.keep_as_example(self.redactor, eventful=replay.probe.watch_id in eventful)
            tariff = self.tariffs.of(watches[replay.probe.watch_id])
            if replay.call.usage and isinstance(tariff, Tariff):
                tariff.learn(replay.probe, replay.call.usage, replay.spent)

        # One transaction: the state and the message that announces it stand or fall together.
        with lease.write() as session:
            save_replays(session, pool, replays, result, now)
            saved = save_pool(session, pool, policy, result, replays, now)
            for id, watch in watches.items():
                around = RoundFacts(self.tariffs.of(watch), panels[id], saved.failure, funds.left)
                save_watch(session, self.config, watch, replays, result, around)
            record_findings(session, self.config, result.findings, now)
        sent = [replay for replay in replays if replay.was_sent]
        failed = sum(replay.card is None for replay in sent)
        model = next((watch.shown_model for watch in watches.values()), None)
        facts = {"model": model, "replays": len(sent), "failed": failed, "extra_replays": result.surging}
        log.log(logging.INFO if replays else logging.DEBUG, "round", extra={"pool": pool_id, **facts})

    def _view(self, watch: Watch, panel: Sequence[Probe]) -> WatchView:
        """This also brings the watch's cost up to date, before the budget is shared."""
        tariff = self.tariffs.of(watch)
        costs = [tariff.of_probe(probe) if isinstance(tariff, Tariff) else 0 for probe in panel]
        watch.replay_cost = fmean(costs) if costs else None
        probes = [
            replace(as_view(probe, cost), memory=Memory.from_bytes(probe.memory))
            for probe, cost in zip(panel, costs, strict=True)
        ]
        signal = LiveSummary.from_json(watch.signal)
        return WatchView(watch.id, probes, signal, watch.accept_pending, "thin" in watch.alerts)


def _is_in_other_pool(pool: Pool, incident: Incident, watch: Watch) -> bool:
    """An upstream incident in another pool of the same deployment."""
    same_deployment = (watch.endpoint, watch.model) == (pool.endpoint, pool.model)
    return incident.cause == "upstream" and same_deployment and watch.pool_id != pool.id
