"""When the monitor's own trouble is worth a health alert. None of it is ever taken for drift."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from alerts.phrases import moment
from monitor.config import Config
from monitor.oncall.health import report_health
from monitor.panel.replays import Replayed
from monitor.replay.outcome import FailureKind
from monitor.runtime import Runtime
from monitor.store.panels import active_pools
from monitor.store.tables import Pool, Replay, Watch

_FAILING_SHARE = 0.5
_GRACE = timedelta(minutes=30)
_SPENT = (
    "Today's budget is spent, so replays wait until 00:00 UTC. The logs are still scored. "
    "If this recurs, raise `replay.budget`; `driftpanel plan` shows what a budget buys."
)
_TOO_SMALL = (
    "The budget cannot cover the worst case of one replay, so some are never sent. Raise `replay.budget`, "
    "or lower the endpoint's `output_ceiling`, which is reserved for each request with no token cap."
)


def note_endpoint(
    session: Session, config: Config, pool: Pool, replayed: Sequence[Replayed], now: datetime
) -> None:
    """One failed round is weather. A second in a row, or a refused key, needs a person."""
    sent = [replay for replay in replayed if replay.was_sent]
    if not sent:
        return
    failures = Counter(replay.sent.failure.kind for replay in sent if replay.sent.failure)
    if FailureKind.REJECTED in failures and _has_answered(session, pool):
        del failures[FailureKind.REJECTED]  # The policy makes an incident of these.
    key = f"endpoint {pool.endpoint}/{pool.model}"
    if failures.total() <= _FAILING_SHARE * len(sent):
        was_troubled, pool.trouble, pool.trouble_since = pool.trouble, None, None
        deployment = (
            p for p in active_pools(session) if (p.endpoint, p.model) == (pool.endpoint, pool.model)
        )
        if was_troubled and not any(other.trouble for other in deployment):
            report_health(session, config, key, None, now)
        return
    kind = max(failures, key=failures.__getitem__)
    if pool.trouble or kind is FailureKind.AUTH:
        failure = next(r.sent.failure for r in sent if r.sent.failure and r.sent.failure.kind is kind)
        problem = f"Replays to {pool.endpoint}/{pool.model} are failing: {failure}."
        report_health(session, config, key, problem, now)
    pool.trouble, pool.trouble_since = kind, pool.trouble_since or now


def _has_answered(session: Session, pool: Pool) -> bool:
    answered = select(Replay.id).join(Watch).where(Watch.pool_id == pool.id, col(Replay.failure).is_(None))
    return session.exec(answered.limit(1)).first() is not None


def note_budget(
    session: Session, runtime: Runtime, replayed: Sequence[Replayed], watches: Sequence[Watch], now: datetime
) -> None:
    cap = runtime.cap
    left = cap.per_day - cap.spent_today(session)
    cheapest = min((watch.cost_per_replay for watch in watches if watch.cost_per_replay), default=0)
    if left < cheapest or any(replay.row.failure == FailureKind.OVER_BUDGET for replay in replayed):
        problem = _TOO_SMALL if left > cap.per_day / 2 else _SPENT
        report_health(session, runtime.config, "budget", problem, now)
    elif replayed and left > cap.per_day / 2:
        report_health(session, runtime.config, "budget", None, now)


def note_overdue(session: Session, config: Config, up_since: datetime, now: datetime) -> None:
    """Rounds that fell due while no daemon ran are not held against this one."""
    patience = 2 * config.replay.every + _GRACE
    overdue = [pool for pool in active_pools(session) if now - max(pool.due_at, up_since) > patience]
    if overdue:
        models = ", ".join(sorted({pool.model for pool in overdue})[:3])
        problem = f"No cycle has finished for {models} since {moment(overdue[0].due_at)}. See the log."
        report_health(session, config, "cycles", problem, now)
    elif all(pool.due_at > now - patience for pool in active_pools(session)):
        report_health(session, config, "cycles", None, now)
