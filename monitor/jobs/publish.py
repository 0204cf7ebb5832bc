"""The publish job: the weekly report when it is due, then whatever Grafana lacks."""

import logging
from datetime import datetime, timedelta
from hashlib import sha256

from alerts.grafana import dashboards
from alerts.grafana.client import Grafana, GrafanaError
from monitor.clock import Clock
from monitor.config import Config
from monitor.config.base import secret
from monitor.errors import UserError
from monitor.reporting import weekly
from monitor.reporting.annotations import annotations
from monitor.store.checkpoints import recall, remember
from monitor.store.leases import Lease

log = logging.getLogger(__name__)

_ANNOTATED = timedelta(days=30)  # Older annotations are left as they are, and so are older weeks.
_PINNED_WEEKS = 4
_RETRY_AFTER = timedelta(minutes=5)


class Publish:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config = config
        self._clock = clock
        self._grafana = _connect(config)
        self._retry_at: datetime | None = None

    def run(self, lease: Lease) -> None:
        now = self._clock()
        with lease.store.read() as session:
            due = weekly.due_weeks(session, self._config.alerts.weekly, now)
        for week in due:
            weekly.send(self._config, lease, week, now)
        if self._grafana and (due or now >= (self._retry_at or now)):
            try:
                self._publish(self._grafana, lease, now)
            except GrafanaError as error:
                self._retry_at = now + _RETRY_AFTER
                log.warning("cannot publish to Grafana", extra={"problem": str(error)})

    def _publish(self, grafana: Grafana, lease: Lease, now: datetime) -> None:
        settings = self._config.alerts.grafana
        datasource = settings and settings.datasource
        with lease.store.read() as session:
            published = recall(session, "grafana")
            weeks = weekly.reported_weeks(session, _PINNED_WEEKS)
            marks = list(annotations(session, since=now - _ANNOTATED))
        boards = [
            *dashboards.standing(datasource),
            *(dashboards.pinned(w.start, w.end, datasource) for w in weeks),
        ]
        # With the date in it, a Grafana that lost its data is filled again within a day.
        wanted = {"digest": sha256(repr((settings, boards, marks, now.date())).encode()).hexdigest()}
        if wanted != published:
            grafana.publish(boards)
            grafana.annotate(marks)
            with lease.write() as session:
                remember(session, "grafana", wanted)


def check_grafana(config: Config) -> str:
    """One line on what works; changes nothing."""
    settings, grafana = config.alerts.grafana, _connect(config)
    if not settings:
        return "not configured"
    if not grafana:
        return "links only; set `alerts.grafana.token_env` to publish dashboards"
    try:
        grafana.check(settings.datasource)
    except GrafanaError as error:
        raise UserError(str(error)) from None
    if not config.database_env and config.database.startswith("sqlite"):
        return "token accepted, but the dashboards will be empty: they need a PostgreSQL `database`"
    return "token accepted"


def _connect(config: Config) -> Grafana | None:
    settings = config.alerts.grafana
    return (
        Grafana(settings.url, secret(settings.token_env, "Grafana"))
        if settings and settings.token_env
        else None
    )
