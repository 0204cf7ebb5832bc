"""Watch: one round of replays for a pool, and what the policy makes of it."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean

from sqlmodel import Session, col, select, update

from detectors.policy import pool as policy
from detectors.policy import views
from detectors.policy.memory import Memory
from detectors.policy.round import Result
from detectors.policy.signal import Signal
from monitor.config import Config
from monitor.errors import UserError
from monitor.health.states import CRASHED, Circumstances, assess
from monitor.judge.rounds import JudgedRound
from monitor.oncall.findings import as_finding, record_findings
from monitor.panel.costs import Tariff
from monitor.panel.keeper import as_view
from monitor.panel.replays import Replayed, outcomes_of, replay_probes
from monitor.panel.updates import outdated_probes, update_panel
from monitor.runtime import Runtime
from monitor.store.incidents import Incident, open_regressions
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, expect_round, panels, retire_probes
from monitor.store.tables import Pool, Probe, Watch
from monitor.store.tallies import tally_replays

log = logging.getLogger(__name__)

_LEARNT = {"input_tokens", "output_tokens", "surcharge", "examples_kept"}


def watch_pool(runtime: Runtime, pool_id: int, lease: Lease) -> None:
    with runtime.store.read() as session:
        row = session.get_one(Pool, pool_id)
        installation = active_watches(session)
        incidents = open_regressions(session)
        left = runtime.cap.per_day - runtime.cap.spent_today(session)
    pool = policy.Pool.from_json(row.state)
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
        _save_replays(session, replayed, result, now)
        saved = _save_pool(session, row, pool, result, replayed, now)
        for watch in watches.values():
            own = [replay for replay in replayed if replay.probe.watch_id == watch.id]
            watch.failure = _commonest_problem(own) or watch.failure
            around = Circumstances(runtime.tariff(watch), stored[watch.id], saved.failure, left)
            _save_watch(session, runtime.config, watch, result, around)
        record_findings(session, runtime.config, result.findings, now)
    sent = [replay for replay in replayed if replay.was_sent]
    failed = sum(replay.card is None for replay in sent)
    facts = {"model": row.model, "replays": len(sent), "failed": failed, "surging": result.surging}
    log.log(logging.INFO if replayed else logging.DEBUG, "round", extra={"pool": pool_id, **facts})


def note_crash(runtime: Runtime, pool_id: int, lease: Lease, error: Exception) -> None:
    """The round's replays may have been paid for and lost, so the next one waits a whole cycle."""
    note = str(error) if isinstance(error, UserError) else CRASHED
    with lease.write() as session:
        due = session.get_one(Pool, pool_id).due_at = runtime.clock() + runtime.config.replay.every
        for watch in session.exec(select(Watch).filter_by(pool_id=pool_id)):
            watch.state = "incident" if watch.state == "incident" else "blind"
            watch.note, watch.alerts = note, watch.alerts | {"cycles": note}
            watch.stale_at = expect_round(due, runtime.config.replay.every)


def _is_next_door(pool: Pool, incident: Incident, watch: Watch) -> bool:
    """An upstream incident in another pool of the same deployment."""
    same_deployment = (watch.endpoint, watch.model) == (pool.endpoint, pool.model)
    return incident.cause == "upstream" and same_deployment and watch.pool_id != pool.id


def _current_panels(
    runtime: Runtime, lease: Lease, pool: policy.Pool, watches: Mapping[int, Watch]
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


def _view(runtime: Runtime, watch: Watch, panel: Sequence[Probe]) -> views.Watch:
    """This also brings the watch's cost up to date, before the budget is shared."""
    tariff = runtime.tariff(watch)
    costs = [tariff.of_probe(probe) if isinstance(tariff, Tariff) else 0 for probe in panel]
    watch.replay_cost = fmean(costs) if costs else None
    probes = [
        replace(as_view(probe, cost), memory=Memory.from_bytes(probe.memory))
        for probe, cost in zip(panel, costs, strict=True)
    ]
    return views.Watch(
        watch.id, probes, Signal.from_json(watch.signal), watch.accept_pending, "thin" in watch.alerts
    )


def _commonest_problem(replayed: Sequence[Replayed]) -> str | None:
    problems = Counter(filter(None, (replay.problem for replay in replayed)))
    return max(problems, key=problems.__getitem__, default=None)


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
        updates[replay.probe.id] |= replay.probe.model_dump(include=_LEARNT)
    session.bulk_update_mappings(Probe, list(updates.values()))
    session.add_all([replay.row for replay in kept])
    tally_replays(session, [replay.row for replay in kept], [replay.card for replay in kept])
    retire_probes(session, result.retire, now)


def _save_watch(
    session: Session, config: Config, watch: Watch, result: Result, around: Circumstances
) -> None:
    status = result.statuses[watch.id]
    facts = assess(config, watch, status, around)._asdict() | {
        "failure": watch.failure,
        "replay_cost": watch.replay_cost,
        "stale_at": expect_round(datetime.fromtimestamp(result.next_round, UTC), config.replay.every),
        "findable_drop": status.findable_drop,
        "findable_hours": status.findable_within and status.findable_within / 3600,
        "accept_pending": False,
    }
    # If someone accepted during the round, that stands, and the next round acts on it.
    unchanged = update(Watch).filter_by(id=watch.id, accept_pending=watch.accept_pending)
    session.connection().execute(unchanged, facts)


def _save_pool(
    session: Session,
    loaded: Pool,
    pool: policy.Pool,
    result: Result,
    replayed: Sequence[Replayed],
    now: datetime,
) -> Pool:
    row = session.get_one(Pool, loaded.id)
    woken_meanwhile = row.due_at != loaded.due_at
    row.due_at = now if woken_meanwhile else datetime.fromtimestamp(result.next_round, UTC)
    row.state, row.last_round_at = pool.to_json(), now
    row.failure = _commonest_problem(replayed) or row.failure
    return row
