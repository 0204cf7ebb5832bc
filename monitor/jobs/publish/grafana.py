"""Keeps Grafana in step with the database."""

import logging
import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256

from sqlmodel import Session, col, select

from alerts.grafana import dashboards
from alerts.grafana.addresses import PROVISIONED
from alerts.grafana.client import Annotation, Grafana, GrafanaError
from alerts.phrases import cause_name
from alerts.report import wording
from monitor.config.base import secret
from monitor.config.reports import GrafanaConfig
from monitor.errors import UserError
from monitor.incidents.grafana_links import NAME_CHECKPOINT, published_name
from monitor.incidents.summaries import summarise_incident
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.incidents import incidents_since
from monitor.store.leases import Lease
from monitor.store.tables import Event, Watch
from monitor.store.weeks import reported_weeks

log = logging.getLogger(__name__)

_ANNOTATED = timedelta(days=30)  # Older annotations are left as they are, and so are older weeks.
_PINNED_WEEKS = 4
_RETRY_AFTER = timedelta(minutes=5)


class GrafanaPublisher:
    def __init__(self, settings: GrafanaConfig, token_env: str) -> None:
        self._settings = settings
        self._token = partial(secret, token_env, "Grafana")
        self._token()  # A missing one is told at the start.
        self._retry_at: datetime | None = None

    @property
    def _grafana(self) -> Grafana:
        """Made anew, since the token's file may have been rotated."""
        return Grafana(self._settings.url, self._token())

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
            marks = list(_annotations(session, now))
        datasource = self._settings.datasource
        if name is None:
            self._grafana.check(datasource)  # Links follow the name, so its dashboards must be able to work.
            name = f"{PROVISIONED}-{secrets.token_hex(4)}"  # Two installations may have equal configs.
            with lease.write() as session:
                save_checkpoint(session, NAME_CHECKPOINT, {"name": name})
        boards = dashboards.current(name, datasource)
        boards += [dashboards.for_week(week.start, week.end, name, datasource) for week in weeks]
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


def _annotations(session: Session, now: datetime) -> Iterator[Annotation]:
    """Keys hold a time as well as an id, because a new database would hand out the same ids again."""
    since = now - _ANNOTATED
    for incident, watch in incidents_since(session, since):
        if incident.severity == "regression":
            key = f"incident-{incident.id}-{incident.opened_at:%Y%m%d%H%M%S}"
            title = f"Incident {incident.id} ({incident.state}; {cause_name(incident.cause)})"
            moved = wording.what_moved(summarise_incident(incident, watch, now))
            text = f"{title}, {watch.route} on {watch.shown_model}. {moved}"
            yield Annotation(
                key, "incident", watch.id, incident.onset, incident.closed_at or incident.onset, text
            )
    events = select(Event, Watch).join(Watch).where(Event.at >= since, Event.kind != "retired")
    for event, watch in session.exec(events.order_by(col(Event.id))):
        key = f"change-{event.id}-{event.at:%Y%m%d%H%M%S}"
        text = f"{watch.route} on {watch.shown_model}. {wording.event(event.kind, event.text)}"
        yield Annotation(key, "change", watch.id, event.at, event.at, text)
