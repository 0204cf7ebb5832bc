"""Keeps Grafana in step with the database."""

import logging
from datetime import datetime, timedelta
from hashlib import sha256

from alerts.grafana import dashboards
from alerts.grafana.client import Grafana, GrafanaError
from monitor.config import reports
from monitor.config.base import secret
from monitor.errors import UserError
from monitor.jobs.publish.annotations import annotations
from monitor.jobs.publish.weekly import reported_weeks
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.installation import make_up_name, published_name
from monitor.store.leases import Lease

log = logging.getLogger(__name__)

_ANNOTATED = timedelta(days=30)  # Older annotations are left as they are, and so are older weeks.
_PINNED_WEEKS = 4
_RETRY_AFTER = timedelta(minutes=5)


class Publisher:
    def __init__(self, settings: reports.GrafanaConfig, token_env: str) -> None:
        self._settings = settings
        self._grafana = Grafana(settings.url, secret(token_env, "Grafana"))
        self._retry_at: datetime | None = None

    def check(self) -> None:
        try:
            self._grafana.check(self._settings.datasource)
        except GrafanaError as error:
            raise UserError(str(error)) from None

    def publish(self, lease: Lease, now: datetime) -> None:
        """Sends no request unless something has changed. Trouble is logged, and tried again later."""
        if self._retry_at and now < self._retry_at:
            return
        try:
            self._publish(lease, now)
        except GrafanaError as error:
            self._retry_at = now + _RETRY_AFTER
            log.warning("cannot publish to Grafana", extra={"problem": str(error)})

    def _publish(self, lease: Lease, now: datetime) -> None:
        with lease.store.read() as session:
            name = published_name(session, self._settings)
            published = load_checkpoint(session, "grafana")
            weeks = reported_weeks(session, _PINNED_WEEKS)
            marks = list(annotations(session, since=now - _ANNOTATED))
        datasource = self._settings.datasource
        if name is None:
            self._grafana.check(datasource)  # Links follow the name, so its dashboards must be able to work.
            name = make_up_name(lease)
        boards = dashboards.standing(name, datasource)
        boards += [dashboards.pinned(week.start, week.end, name, datasource) for week in weeks]
        # With the date in it, a Grafana that lost its data is filled again within a day.
        wanted = {
            "digest": sha256(repr((self._settings.url, boards, marks, now.date())).encode()).hexdigest()
        }
        if wanted == published:
            return
        self._grafana.publish(name, boards)
        self._grafana.annotate(name, marks)
        with lease.write() as session:
            save_checkpoint(session, "grafana", wanted)
