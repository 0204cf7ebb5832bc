"""Watch: one round of replays for a pool, and what the policy makes of it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlmodel import Session, col, select, update

from detectors.policy import pool as policy
from detectors.policy import views
from detectors.policy.memory import Memory
from detectors.policy.round import Result
from detectors.policy.signal import Signal
from monitor.health.troubles import note_budget, note_endpoint
from monitor.judge.rounds import JudgedRound
from monitor.oncall.findings import drop_incidents, record_findings
from monitor.panel.keeper import as_view
from monitor.panel.replays import Replayed, outcomes_of, replay_probes
from monitor.runtime import Runtime
from monitor.store.incidents import open_upstream_pools
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, panels, retire_probes
from monitor.store.tables import Pool, Probe, Watch
from monitor.store.tallies import tally_replays

log = logging.getLogger(__name__)


def watch_pool(runtime: Runtime, pool_id: int, lease: Lease) -> None:
    with runtime.store.read() as session:
        row = session.get_one(Pool, pool_id)
        installation = active_watches(session)
        watches = [watch for watch in installation if watch.pool_id == pool_id]
        watch_views = _views(runtime, session, watches)
        left = runtime.cap.per_day - runtime.cap.spent_today(session)
        incident_elsewhere = bool(set(open_upstream_pools(session, row.endpoint, row.model)) - {pool_id})
    pool = policy.Pool.from_json(row.state)
    accepted = [watch.id for watch in watches if watch.accept_pending]
    for watch_id in accepted:
        pool.accept(watch_id)

    round_ = pool.begin(
        watch_views,
        runtime.allocation(installation),
        runtime.settings,
        runtime.clock().timestamp(),
        left=left,
        incident_elsewhere=incident_elsewhere,
    )
    ids = [probe.id for probe in round_.probes]
    replayed = replay_probes(runtime, row, ids)
    if runtime.config.judge:
        JudgedRound(runtime, lease, row, watches).add_verdicts(replayed, watch_views)
    now = runtime.clock()
    result = round_.finish(outcomes_of(ids, replayed), now.timestamp())
    eventful = {id for id, status in result.statuses.items() if status.stage in ("suspect", "incident")}
    for replay in replayed:
        replay.keep_text_if_telling(runtime.redactor, eventful)

    # One transaction: the state and the message that announces it stand or fall together.
    with lease.write() as session:
        _save_replays(session, replayed, result, now)
        _save_watches(session, result, accepted)
        saved = _save_pool(session, row, pool, result, now)
        note_endpoint(session, runtime.config, saved, replayed, now)
        note_budget(session, runtime, replayed, watches, now)
        drop_incidents(session, runtime.config, result.dropped, now)
        record_findings(session, runtime.config, result.findings, now)
    sent = [replay for replay in replayed if replay.was_sent]
    failed = sum(replay.card is None for replay in sent)
    facts = {"model": row.model, "replays": len(sent), "failed": failed, "surging": result.surging}
    log.log(logging.INFO if replayed else logging.DEBUG, "round", extra={"pool": pool_id, **facts})


def _views(runtime: Runtime, session: Session, watches: Sequence[Watch]) -> list[views.Watch]:
    stored = panels(session, [watch.id for watch in watches], with_memory=True)
    epochs = {watch.id: runtime.probes.epoch(watch.route) for watch in watches}
    return [
        views.Watch(
            watch.id,
            epochs[watch.id],
            [
                replace(as_view(probe), memory=Memory.from_bytes(probe.memory))
                for probe in stored[watch.id]
                if probe.epoch == epochs[watch.id]
            ],
            Signal.from_json(watch.signal),
        )
        for watch in watches
    ]


def _save_replays(session: Session, replayed: Sequence[Replayed], result: Result, now: datetime) -> None:
    # A probe may have been erased, or have passed retention, while the round was in flight.
    touched = {probe.id for probe in result.changed} | {replay.probe.id for replay in replayed}
    still_there = select(Probe.id).where(col(Probe.id).in_(touched), col(Probe.retired_at).is_(None))
    updates: dict[int, dict[str, object]] = {id: {"id": id} for id in session.exec(still_there)}
    kept = [replay for replay in replayed if replay.was_sent and replay.probe.id in updates]
    for probe in result.changed:
        if probe.id in updates:
            updates[probe.id]["memory"] = probe.memory.to_bytes()
    for replay in kept:
        updates[replay.probe.id] |= {"cost": replay.probe.cost, "examples_kept": replay.probe.examples_kept}
    session.bulk_update_mappings(Probe, list(updates.values()))
    session.add_all([replay.row for replay in kept])
    tally_replays(session, [replay.row for replay in kept], [replay.card for replay in kept])
    retire_probes(session, result.retire, now)


def _save_watches(session: Session, result: Result, accepted: Sequence[int]) -> None:
    standing = [
        {
            "id": watch_id,
            "stage": status.stage,
            "findable_drop": status.findable_drop,
            "findable_hours": status.findable_within and status.findable_within / 3600,
        }
        for watch_id, status in result.statuses.items()
    ]
    session.bulk_update_mappings(Watch, standing)
    if accepted:
        session.exec(update(Watch).where(col(Watch.id).in_(accepted)).values(accept_pending=False))


def _save_pool(session: Session, loaded: Pool, pool: policy.Pool, result: Result, now: datetime) -> Pool:
    row = session.get_one(Pool, loaded.id)
    woken_meanwhile = row.due_at != loaded.due_at
    row.due_at = now if woken_meanwhile else datetime.fromtimestamp(result.next_round, UTC)
    row.state, row.last_round_at = pool.to_json(), now
    return row
