"""Watch: one round of replays for a pool, and what the policy makes of it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from detectors.policy import inputs
from detectors.policy import pool as policy
from detectors.policy.memory import Memory
from detectors.policy.signal import LiveSignal
from monitor.daemon.runtime import Runtime
from monitor.incidents.lifecycle import as_finding, record_findings
from monitor.jobs.intake.panels import as_view
from monitor.jobs.watch.epochs import outdated_probes, update_panel
from monitor.jobs.watch.saving import save_pool, save_replays, save_watch
from monitor.judge.rounds import JudgedRound
from monitor.probes.costs import Tariff
from monitor.probes.replays import outcomes_of, replay_probes
from monitor.store.incidents import Incident, open_regressions
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, panels
from monitor.store.tables import Pool, Probe, Watch
from monitor.watches.state import Circumstances

log = logging.getLogger(__name__)


def watch_pool(runtime: Runtime, pool_id: int, lease: Lease) -> None:
    with runtime.store.read() as session:
        row = session.get_one(Pool, pool_id)
        installation = active_watches(session)
        incidents = open_regressions(session)
        left = runtime.cap.per_day - runtime.cap.spent_today(session)
    pool = policy.PoolPolicy.from_json(row.state)
    watches = {watch.id: watch for watch in installation if watch.pool_id == pool_id}
    stated = {watch.id: as_finding(incident) for incident, watch in incidents if watch.id in watches}
    for id in watches:
        pool.follow(id, stated.get(id))
    stored = _current_panels(runtime, lease, pool, watches)
    watch_views = [_view(runtime, watch, stored[watch.id]) for watch in watches.values()]

    round_ = pool.begin(
        watch_views,
        runtime.allocation(installation),
        runtime.settings,
        runtime.clock().timestamp(),
        left=left,
        incident_elsewhere=any(_is_next_door(row, incident, watch) for incident, watch in incidents),
    )
    replayed = replay_probes(runtime, row, round_)
    lost = sum(replay.sent.lost for replay in replayed)
    if runtime.config.judge:
        judged = JudgedRound(runtime, lease, row, list(watches.values()), round_.loss_limit - lost)
        judged.add_verdicts(replayed, watch_views)
        lost += judged.lost
    now = runtime.clock()
    result = round_.finish(outcomes_of(round_, replayed), now.timestamp(), lost)
    eventful = {id for id in watches if pool.in_question(id) or id in stated}
    for replay in replayed:
        replay.keep_text_if_telling(runtime.redactor, eventful)
        tariff = runtime.tariff(watches[replay.probe.watch_id])
        if replay.sent.usage and isinstance(tariff, Tariff):
            tariff.learn(replay.probe, replay.sent.usage, replay.spent)

    # One transaction: the state and the message that announces it stand or fall together.
    with lease.write() as session:
        save_replays(session, replayed, result, now)
        saved = save_pool(session, row, pool, result, replayed, now)
        for id, watch in watches.items():
            around = Circumstances(runtime.tariff(watch), stored[id], saved.failure, left)
            save_watch(session, runtime.config, watch, replayed, result, around)
        record_findings(session, runtime.config, result.findings, now)
    sent = [replay for replay in replayed if replay.was_sent]
    failed = sum(replay.card is None for replay in sent)
    facts = {"model": row.model, "replays": len(sent), "failed": failed, "surging": result.surging}
    log.log(logging.INFO if replayed else logging.DEBUG, "round", extra={"pool": pool_id, **facts})


def _is_next_door(pool: Pool, incident: Incident, watch: Watch) -> bool:
    """An upstream incident in another pool of the same deployment."""
    same_deployment = (watch.endpoint, watch.model) == (pool.endpoint, pool.model)
    return incident.cause == "upstream" and same_deployment and watch.pool_id != pool.id


def _current_panels(
    runtime: Runtime, lease: Lease, pool: policy.PoolPolicy, watches: Mapping[int, Watch]
) -> dict[int, list[Probe]]:
    with runtime.store.read() as session:
        stored = panels(session, watches, with_memory=True)
    for id, watch in watches.items():
        if outdated := outdated_probes(runtime, watch, stored[id]):
            update_panel(runtime, lease, watch, outdated, pool.in_question(id))
            runtime.pulse.beat(lease.name)
            with runtime.store.read() as session:
                stored[id] = panels(session, [id], with_memory=True)[id]
    return stored


def _view(runtime: Runtime, watch: Watch, panel: Sequence[Probe]) -> inputs.WatchView:
    """This also brings the watch's cost up to date, before the budget is shared."""
    tariff = runtime.tariff(watch)
    costs = [tariff.of_probe(probe) if isinstance(tariff, Tariff) else 0 for probe in panel]
    watch.replay_cost = fmean(costs) if costs else None
    probes = [
        replace(as_view(probe, cost), memory=Memory.from_bytes(probe.memory))
        for probe, cost in zip(panel, costs, strict=True)
    ]
    return inputs.WatchView(
        watch.id, probes, LiveSignal.from_json(watch.signal), watch.accept_pending, "thin" in watch.alerts
    )
