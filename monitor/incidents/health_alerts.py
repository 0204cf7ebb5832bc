"""Health alerts: trouble of the monitor itself, said once when it starts and once when it ends."""

import logging
from collections.abc import Iterable
from datetime import datetime

from sqlmodel import Session

from monitor.config import Config
from monitor.store.incidents import HealthAlert
from monitor.store.outbox import queue

log = logging.getLogger(__name__)


def report_health(
    session: Session,
    config: Config,
    key: str,
    problem: str | None,
    now: datetime,
    watches: Iterable[int] = (),
) -> None:
    """Raise the alert named `key`, or clear it when `problem` is None. It is safe to repeat either."""
    alert = session.get(HealthAlert, key)
    if alert and problem:
        alert.problem, alert.watches = problem, sorted(watches)
    elif problem:
        session.add(HealthAlert(key=key, problem=problem, since=now, watches=sorted(watches)))
        log.warning("health alert", extra={"problem": problem})
        if config.alerts.slack:
            queue(session, "trouble", f"health {key}", now, facts={"problem": problem})
    elif alert:
        session.delete(alert)
        log.info("health alert cleared", extra={"problem": alert.problem})
        if config.alerts.slack:
            facts = {"problem": alert.problem, "since": alert.since.isoformat()}
            queue(session, "mended", f"health {key}", now, facts=facts)
