"""Health alerts: trouble of the monitor itself, said once when it starts and once when it ends."""

import logging
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlmodel import Session

from monitor.config import Config
from monitor.store.incidents import Trouble
from monitor.store.outbox import queue

log = logging.getLogger(__name__)

_SAME_CAUSE_WITHIN = timedelta(hours=3)


def report_health(
    session: Session,
    config: Config,
    key: str,
    problem: str | None,
    now: datetime,
    watches: Collection[int] = (),
) -> None:
    """Raise the alert named `key`, or clear it when `problem` is None. It is safe to repeat either.

    Watches notice one cause at different times. If one joins much later, the alert is said again.
    """
    trouble = session.get(Trouble, key)
    if problem:
        session.add(trouble := trouble or Trouble(key=key, problem=problem, since=now))
        newcomers = set(watches) - set(trouble.watches)
        window = max(_SAME_CAUSE_WITHIN, 3 * config.replay.every)
        if trouble.told_at is None or (newcomers and trouble.watches and now - trouble.told_at > window):
            trouble.told_at = now
            log.warning("health alert", extra={"problem": problem})
            if config.alerts.slack:
                queue(session, "trouble", f"health {key}", now, facts={"problem": problem})
        trouble.problem, trouble.watches = problem, sorted({*trouble.watches, *watches})
    elif trouble:
        session.delete(trouble)
        log.info("health alert cleared", extra={"problem": trouble.problem})
        if config.alerts.slack:
            facts = {"problem": trouble.problem, "since": trouble.since.isoformat()}
            queue(session, "mended", f"health {key}", now, facts=facts)
