"""Whether the judge's verdicts may count, and the health alerts that say when they do not."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

from sqlmodel import Session

from monitor.clock import Clock
from monitor.config import Config
from monitor.incidents.health_alerts import set_health_alert
from monitor.judge.audit import FROZEN, Audit, audit, freeze
from monitor.judge.judge import Judge
from monitor.judge.prompts import version
from monitor.routes.checks import Scorer
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.leases import Lease
from monitor.store.tables import Watch

_DRIFTED, _FAILING = "judge drift", "judge"
_one_audit_at_a_time = threading.Lock()


@dataclass
class TrustRecord:
    """Kept in a checkpoint. Times are seconds since 1970."""

    version: str = ""
    audited_at: float = 0
    sound_at: float = 0  # The last audit that the judge passed.
    suspended: bool = False
    failing: bool = False
    cleared: list[int] = field(default_factory=list)  # Suspect watches for which it has been audited.


def reset_if_changed(config: Config, clock: Clock, lease: Lease) -> None:
    """At start-up: another judge, or none, is not held to the last one's record."""
    current = version(config.judge) if config.judge else ""
    with _editing(lease) as (session, record):
        if record.version != current:
            vars(record).update(asdict(TrustRecord(current)))
            for key in (_DRIFTED, _FAILING):
                set_health_alert(session, config, key, None, clock())


def vet(
    judge: Judge, scorer: Scorer, lease: Lease, watches: Sequence[Watch], now: datetime
) -> TrustRecord | None:
    """Audit the judge on schedule, and before a suspicion is confirmed. None if it could not be done."""
    suspects = {watch.id for watch in watches if watch.state == "suspect"}
    with _one_audit_at_a_time:
        with lease.store.read() as session:
            known = TrustRecord(**load_checkpoint(session, "judge"))
        scheduled = abs(now.timestamp() - known.audited_at) >= judge.settings.audit_every.total_seconds()
        found = audit(judge, scorer, lease.store) if scheduled or suspects - set(known.cleared) else None
        if found and not found.conclusive:
            return None
        frozen = found.frozen if found else FROZEN
        if found and not (found.moved or known.suspended):
            frozen += freeze(judge, scorer, lease, room=FROZEN - frozen)
        with _editing(lease) as (session, record):
            record.cleared = sorted(set(record.cleared) - {watch.id for watch in watches} | suspects)
            if found and (frozen or record.suspended):
                record.audited_at = now.timestamp()
                # With its frozen replies gone, nothing can show that a suspended judge is back.
                if found.frozen or not record.suspended:
                    _conclude(session, judge.config, record, found, now)
    return record


def note_answers(judge: Judge, lease: Lease, now: datetime, *, failing: bool) -> None:
    """As with an endpoint, one bad round may be chance, but a second needs a person."""
    with _editing(lease) as (session, record):
        if record.failing:
            problem = _failing(judge) if failing else None
            set_health_alert(session, judge.config, _FAILING, problem, now)
        record.failing = failing


def _conclude(session: Session, config: Config, record: TrustRecord, found: Audit, now: datetime) -> None:
    record.suspended = found.moved
    record.sound_at = record.sound_at if found.moved else record.audited_at
    problem = (
        f"Judged metrics are suspended: the judge now scores {found.changed} of {found.answered} saved "
        "replies differently. They resume if its verdicts return to normal. Rule checks go on. To accept "
        "the judge as it is now, change `judge.revision`."
    )
    set_health_alert(session, config, _DRIFTED, problem if found.moved else None, now)


def _failing(judge: Judge) -> str:
    reason = judge.last_failure or "its answers cannot be read; name a more capable `judge.model`"
    return f"Most replies get no verdict from {judge.settings.model}: {reason}. Rule checks go on."


@contextmanager
def _editing(lease: Lease) -> Iterator[tuple[Session, TrustRecord]]:
    with lease.write() as session:
        loaded = TrustRecord(**load_checkpoint(session, "judge"))
        record = replace(loaded)
        yield session, record
        if record != loaded:
            save_checkpoint(session, "judge", asdict(record))
