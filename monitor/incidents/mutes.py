"""Mutes. A muted regression is still recorded, and is paged if it outlasts the mute."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, select

from detectors.names import is_named
from monitor.incidents.pages import Pager
from monitor.store.incidents import Mute, all_incidents
from monitor.store.tables import Watch


def active_mutes(session: Session, now: datetime) -> list[Mute]:
    return list(session.exec(select(Mute).where(Mute.until > now).order_by(col(Mute.id))))


def covers(mute: Mute, watch: Watch) -> bool:
    """A deployment may be named as ENDPOINT/MODEL, or by either alone."""
    models = (watch.model, watch.shown_model)
    names = (watch.endpoint, *models, *(f"{watch.endpoint}/{model}" for model in models))
    return _matches(watch.route, mute.route) and any(_matches(name, mute.deployment) for name in names)


def muted_until(mutes: Sequence[Mute], watch: Watch) -> datetime | None:
    return max((mute.until for mute in mutes if covers(mute, watch)), default=None)


def apply_mutes(pager: Pager) -> None:
    """Bring open incidents in line with the mutes, after one was added, lifted or ran out."""
    mutes = active_mutes(pager.session, pager.now)
    for incident, watch in all_incidents(pager.session, only_open=True):
        until = muted_until(mutes, watch)
        if until != incident.muted_until:
            incident.muted_until = until
            pager.note(incident, "muted" if until else "restated")
            pager.page(incident, watch)


def _matches(name: str, pattern: str) -> bool:
    return is_named(name.casefold(), [pattern.casefold()])
