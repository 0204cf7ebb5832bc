"""Whether the judge's verdicts may count, and the health alerts that say when they do not."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace

from sqlmodel import Session

from monitor.daemon.runtime import Runtime
from monitor.incidents.health_alerts import report_health
from monitor.judge.audit import FROZEN, Audit, audit, freeze
from monitor.judge.judge import Judge
from monitor.judge.prompts import version
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.leases import Lease
from monitor.store.tables import Watch

_DRIFTED, _FAILING = "judge drift", "judge"
_one_audit_at_a_time = threading.Lock()


@dataclass
class Record:
    """Kept in a checkpoint. Times are seconds since 1970."""

    version: str = ""
    audited_at: float = 0
    sound_at: float = 0  # The last audit that the judge passed.
    suspended: bool = False
    failing: bool = False
    cleared: list[int] = field(default_factory=list)  # Suspect watches for which it has been audited.


def reset_if_changed(runtime: Runtime, lease: Lease) -> None:
    """At start-up: another judge, or none, is not held to the last one's record."""
    current = version(runtime.config.judge) if runtime.config.judge else ""
    with _editing(lease) as (session, record):
        if record.version != current:
            vars(record).update(asdict(Record(current)))
            for key in (_DRIFTED, _FAILING):
                report_health(session, runtime.config, key, None, runtime.clock())


def vet(runtime: Runtime, judge: Judge, lease: Lease, watches: Sequence[Watch]) -> Record | None:
    """Audit the judge on schedule, and before a suspicion is confirmed. None if it could not be done."""
    suspects = {watch.id for watch in watches if watch.state == "suspect"}
    now = runtime.clock().timestamp()
    with _one_audit_at_a_time:
        with runtime.store.read() as session:
            known = Record(**load_checkpoint(session, "judge"))
        scheduled = abs(now - known.audited_at) >= judge.settings.audit_every.total_seconds()
        found = audit(runtime, judge) if scheduled or suspects - set(known.cleared) else None
        if found and not found.conclusive:
            return None
        frozen = found.frozen if found else FROZEN
        if found and not (found.moved or known.suspended):
            frozen += freeze(runtime, judge, lease, room=FROZEN - frozen)
        with _editing(lease) as (session, record):
            record.cleared = sorted(set(record.cleared) - {watch.id for watch in watches} | suspects)
            if found and (frozen or record.suspended):
                record.audited_at = now
                # With its frozen replies gone, nothing can show that a suspended judge is back.
                if found.frozen or not record.suspended:
                    _conclude(session, runtime, record, found)
    return record


def note_answers(runtime: Runtime, judge: Judge, lease: Lease, *, failing: bool) -> None:
    """As with an endpoint, one bad round is weather and a second needs a person."""
    with _editing(lease) as (session, record):
        if record.failing:
            problem = _failing(judge) if failing else None
            report_health(session, runtime.config, _FAILING, problem, runtime.clock())
        record.failing = failing


def _conclude(session: Session, runtime: Runtime, record: Record, found: Audit) -> None:
    record.suspended = found.moved
    record.sound_at = record.sound_at if found.moved else record.audited_at
    problem = (
        f"Judged metrics are suspended: the judge now scores {found.changed} of {found.answered} frozen "
        "replies differently. Rule checks go on. They resume if its verdicts return; to accept the judge as "
        "it is now, change `judge.revision`."
    )
    report_health(session, runtime.config, _DRIFTED, problem if found.moved else None, runtime.clock())


def _failing(judge: Judge) -> str:
    reason = judge.last_failure or "its answers cannot be read; name a more capable `judge.model`"
    return f"Most replies go unjudged by {judge.settings.model}: {reason}. Rule checks go on."


@contextmanager
def _editing(lease: Lease) -> Iterator[tuple[Session, Record]]:
    with lease.write() as session:
        loaded = Record(**load_checkpoint(session, "judge"))
        record = replace(loaded)
        yield session, record
        if record != loaded:
            save_checkpoint(session, "judge", asdict(record))
