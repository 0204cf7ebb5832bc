"""Incidents and events, as marks on Grafana's charts."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import Session, col, select

from alerts.grafana.client import Annotation
from alerts.phrases import cause_name
from alerts.report.wording import what_moved
from monitor.report.happenings import describe, summarise
from monitor.store.incidents import Incident
from monitor.store.tables import Event, Watch


def annotations(session: Session, since: datetime) -> Iterator[Annotation]:
    """Keys hold a time as well as an id, because a new database would hand out the same ids again."""
    regressions = select(Incident, Watch).join(Watch).where(Incident.severity == "regression")
    regressions = regressions.where(col(Incident.closed_at).is_(None) | (col(Incident.closed_at) >= since))
    for incident, watch in session.exec(regressions.order_by(col(Incident.id))):
        title = f"Incident {incident.id} ({incident.state}; {cause_name(incident.cause)})"
        yield Annotation(
            key=f"incident-{incident.id}-{incident.opened_at:%Y%m%d%H%M%S}",
            kind="incident",
            watch=watch.id,
            start=incident.onset,
            end=incident.closed_at or incident.onset,
            text=f"{title}, {watch.route} on {watch.model}. {what_moved(summarise(incident))}",
        )
    events = select(Event, Watch).join(Watch).where(Event.at >= since, Event.kind != "retired")
    for event, watch in session.exec(events.order_by(col(Event.id))):
        text = f"{watch.route} on {watch.model}. {describe(event)}"
        yield Annotation(
            f"change-{event.id}-{event.at:%Y%m%d%H%M%S}", "change", watch.id, event.at, event.at, text
        )
