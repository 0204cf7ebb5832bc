"""Writes down what a round found."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlmodel import Session, col, select, update

from detectors.policy.pool import PoolPolicy
from detectors.policy.round import RoundResult
from monitor.config import Config
from monitor.probes.replays import ScoredReplay
from monitor.store.panels import expect_round, retire_probes
from monitor.store.tables import Pool, Probe, Watch
from monitor.store.tallies import tally_replays
from monitor.watches.state import RoundFacts, after_crash, after_round

_LEARNT = {"input_tokens", "output_tokens", "surcharge", "examples_kept"}


def save_replays(
    session: Session, pool: Pool, replays: Sequence[ScoredReplay], result: RoundResult, now: datetime
) -> None:
    # A probe may have been erased, or have passed retention, while the round was in flight.
    touched = {probe.id for probe in result.changed} | {replay.probe.id for replay in replays}
    still_there = select(Probe.id).where(col(Probe.id).in_(touched), col(Probe.retired_at).is_(None))
    updates: dict[int, dict[str, object]] = {id: {"id": id} for id in session.exec(still_there)}
    kept = [replay for replay in replays if replay.was_sent and replay.probe.id in updates]
    for probe in result.changed:
        if probe.id in updates:
            updates[probe.id]["memory"] = probe.memory.to_bytes()
    for replay in kept:
        updates[replay.probe.id] |= replay.probe.model_dump(include=_LEARNT)
    session.bulk_update_mappings(Probe, list(updates.values()))
    session.add_all(rows := [replay.row(pool.model) for replay in kept])
    tally_replays(session, rows, [replay.card for replay in kept])
    retire_probes(session, result.retire, now)


def save_watch(
    session: Session,
    config: Config,
    watch: Watch,
    replays: Sequence[ScoredReplay],
    result: RoundResult,
    around: RoundFacts,
) -> None:
    status, own = result.statuses[watch.id], [each for each in replays if each.probe.watch_id == watch.id]
    watch.failure = _commonest_problem(own) or watch.failure
    facts = after_round(config, watch, status, around)._asdict() | {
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


def save_pool(
    session: Session,
    loaded: Pool,
    policy: PoolPolicy,
    result: RoundResult,
    replays: Sequence[ScoredReplay],
    now: datetime,
) -> Pool:
    row = session.get_one(Pool, loaded.id)
    woken_meanwhile = row.due_at != loaded.due_at
    row.due_at = now if woken_meanwhile else datetime.fromtimestamp(result.next_round, UTC)
    row.state, row.last_round_at = policy.to_json(), now
    row.failure = _commonest_problem(replays) or row.failure
    return row


def save_crash(session: Session, config: Config, pool_id: int, error: Exception, now: datetime) -> None:
    """The round's replays may have been paid for and lost, so the next one waits a whole cycle."""
    due = session.get_one(Pool, pool_id).due_at = now + config.replay.every
    for watch in session.exec(select(Watch).filter_by(pool_id=pool_id)):
        watch.sqlmodel_update(after_crash(watch, error)._asdict())
        watch.stale_at = expect_round(due, config.replay.every)


def _commonest_problem(replays: Sequence[ScoredReplay]) -> str | None:
    problems = Counter(filter(None, (replay.problem for replay in replays)))
    return max(problems, key=problems.__getitem__, default=None)
