"""What a person does about incidents: acknowledge, accept, mute."""

from datetime import datetime

from sqlmodel import Session

from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.mutes import active_mutes, apply_mutes
from monitor.incidents.pages import paging
from monitor.store.incidents import Incident, Mute, Page, find_incident, incidents_of
from monitor.store.panels import wake_pools
from monitor.store.tables import Watch


def acknowledge(session: Session, config: Config, number: int, by: str, now: datetime) -> list[Incident]:
    """The incident and the others on its page, since whoever is on one is on their cause."""
    with paging(session, config, now) as pager:
        incidents = _still_open(session, number, whole_page=True)
        for incident in incidents:
            if incident.state == "open":
                incident.state, incident.handled_by = "acknowledged", by
                pager.note(incident, "acknowledged")
    return incidents


def accept(
    session: Session, config: Config, number: int, by: str, now: datetime, *, whole_page: bool = False
) -> list[Incident]:
    """Close the incident, and have the watch job take today's behaviour as the baseline."""
    with paging(session, config, now) as pager:
        incidents = _dropped(session, number) or _still_open(session, number, whole_page=whole_page)
        for incident in incidents:
            watch = session.get_one(Watch, incident.watch_id)
            watch.accept_pending, watch.state = True, "warming up"
            wake_pools(session, [watch.pool_id], now)
            incident.handled_by = by
            if incident.closed_at:
                incident.state = "accepted"
            else:
                pager.close(incident, "accepted")
    return incidents


def add_mute(session: Session, config: Config, mute: Mute, now: datetime) -> None:
    with paging(session, config, now) as pager:
        session.add(mute)
        apply_mutes(pager)


def lift_mute(session: Session, config: Config, number: int, now: datetime) -> Mute:
    with paging(session, config, now) as pager:
        mute = next((mute for mute in active_mutes(session, now) if mute.id == number), None)
        if mute is None:
            raise UserError(f"no mute {number} is in force; `driftpanel mute` alone lists those that are")
        session.delete(mute)
        apply_mutes(pager)
    return mute


def _dropped(session: Session, number: int) -> list[Incident]:
    """The incident, if it was dropped and its watch waits for a person."""
    incident, watch = find_incident(session, number)
    waits = incident.state == "dropped" and watch.state != "incident" and "unaccepted" in watch.alerts
    return [incident] if waits else []


def _still_open(session: Session, number: int, *, whole_page: bool) -> list[Incident]:
    incident, _ = find_incident(session, number)
    if incident.closed_at:
        what = "only a notice" if incident.severity == "notice" else f"already {incident.state}"
        raise UserError(f"incident {number} is {what}; `driftpanel incidents --open` lists the open ones")
    if not (whole_page and incident.page_id):
        return [incident]
    page = session.get_one(Page, incident.page_id)
    return [other for other, _ in incidents_of(session, page) if not other.closed_at]
