"""Forgets incidents that ended long ago."""

from datetime import datetime

from sqlmodel import Session, col, delete, select

from monitor.store.incidents import Incident, Mute, Page
from monitor.store.outbox import Message


def forget_incidents(session: Session, before: datetime) -> None:
    """A page goes whole, once all its incidents are old and it has nothing left to say."""
    recent = col(Incident.closed_at).is_(None) | (col(Incident.closed_at) >= before)
    needed = select(Page.id).where(
        col(Page.id).in_(select(Incident.page_id).where(recent)) | col(Page.id).in_(select(Message.page_id))
    )
    unneeded = col(Incident.page_id).is_(None) | col(Incident.page_id).not_in(needed)
    session.exec(delete(Incident).where(col(Incident.closed_at) < before, unneeded))
    session.exec(delete(Page).where(col(Page.id).not_in(needed)))
    session.exec(delete(Mute).where(col(Mute.until) < before))
