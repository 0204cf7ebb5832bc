"""What a person does about incidents: acknowledge, accept, mute."""

from collections.abc import Callable
from datetime import datetime

from sqlmodel import Session

from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.mutes import active_mutes, apply_mutes
from monitor.incidents.pages import paging
from monitor.store.incidents import Incident, Mute, find_incident, incidents_on_page
from monitor.store.panels import wake_pools
from monitor.store.tables import Watch


def acknowledge(session: Session, config: Config, number: int, by: str, now: datetime) -> list[int]:
    """The incident and the others on its page, since whoever is on one is on their cause."""
    with paging(session, config, now) as pager:
        incidents = _chosen(session, number, _is_open, whole_page=True)
        for incident in incidents:
            if incident.state == "open":
                incident.state, incident.handled_by = "acknowledged", by
                pager.note(incident, "acknowledged")
    return [incident.id for incident in incidents]


def accept(
    session: Session, config: Config, number: int, by: str, now: datetime, *, whole_page: bool = False
) -> list[int]:
    """Close the incident, and have the watch job take today's behaviour as the baseline."""
    with paging(session, config, now) as pager:
        incidents = _chosen(session, number, _can_be_accepted, whole_page=whole_page)
        for incident in incidents:
            watch = session.get_one(Watch, incident.watch_id)
            watch.accept_pending, watch.state = True, "warming up"
            wake_pools(session, [watch.pool_id], now)
            incident.handled_by = by
            if incident.closed_at:
                incident.state = "accepted"
            else:
                pager.close(incident, "accepted")
    return [incident.id for incident in incidents]


def add_mute(session: Session, config: Config, mute: Mute, now: datetime) -> None:
    with paging(session, config, now) as pager:
        session.add(mute)
        apply_mutes(pager)


def lift_mute(session: Session, config: Config, number: int, now: datetime) -> Mute:
    with paging(session, config, now) as pager:
        mute = next((mute for mute in active_mutes(session, now) if mute.id == number), None)
        if mute is None:
            raise UserError(
                f"no mute {number} is active; run `driftpanel mute` with no options to list the active ones"
            )
        session.delete(mute)
        apply_mutes(pager)
    return mute


def _chosen(
    session: Session, number: int, fits: Callable[[Incident, Watch], bool], *, whole_page: bool
) -> list[Incident]:
    """The incident, which must fit the action, and with `whole_page` those on its page that fit it too."""
    incident, watch = find_incident(session, number)
    if not fits(incident, watch):
        what = "only a notice" if incident.severity == "notice" else f"already {incident.state}"
        raise UserError(f"incident {number} is {what}; `driftpanel incidents --open` lists the open ones")
    page = incidents_on_page(session, incident.page_id) if whole_page else []
    return [other for other, its_watch in page if fits(other, its_watch)] or [incident]


def _is_open(incident: Incident, _: Watch) -> bool:
    return incident.closed_at is None


def _can_be_accepted(incident: Incident, watch: Watch) -> bool:
    """It is open, or it was dropped and its watch waits for a person."""
    waits = incident.state == "dropped" and watch.state != "incident" and "unaccepted" in watch.alerts
    return waits or incident.closed_at is None
