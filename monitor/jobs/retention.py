"""Retention: deletes what is too old, and what the config no longer allows."""

import threading
from datetime import datetime

from sqlmodel import Session, col, delete, or_, select

from monitor.clock import Clock
from monitor.config import Config
from monitor.store.erasure import clear_deleted_text
from monitor.store.incidents import Incident, Mute, Page
from monitor.store.leases import Lease
from monitor.store.outbox import Message
from monitor.store.panels import HOLDS_TEXT, blank_probes
from monitor.store.tables import Probe, Replay
from monitor.store.tallies import delete_old_tallies
from monitor.store.tripwires import Tripwire
from monitor.watches.config_edits import follow_privacy

_BATCH = 5000


def apply_retention(config: Config, clock: Clock, stopping: threading.Event, lease: Lease) -> None:
    now = clock()
    before = now - config.privacy.retention
    with lease.write() as session:
        follow_privacy(session, config, now)
    more = True
    while more and not stopping.is_set():
        with lease.write() as session:
            more = delete_old_probes(session, before, now)
    with lease.write() as session:
        delete_old_tallies(session, before)
        delete_old_incidents(session, before)
        session.exec(delete(Tripwire).where(col(Tripwire.last_turn_at) < before))
    if lease.store.file:  # PostgreSQL vacuums by itself.
        clear_deleted_text(lease.store)


def delete_old_probes(session: Session, before: datetime, now: datetime) -> bool:
    """One batch of probes and replays from before `before`. It says whether more remains. Tallies stay."""
    old = select(Probe.id).where(
        Probe.created_at < before,
        or_(col(Probe.pinned).is_(False), col(Probe.retired_at).is_not(None)),
        HOLDS_TEXT,
    )
    probes = session.exec(old.limit(_BATCH)).all()
    blank_probes(session, probes, now)
    replays = session.exec(select(Replay.id).where(Replay.sent_at < before).limit(_BATCH)).all()
    session.exec(delete(Replay).where(col(Replay.id).in_(replays)))
    session.exec(delete(Probe).where(col(Probe.retired_at) < before))
    return _BATCH in (len(probes), len(replays))


def delete_old_incidents(session: Session, before: datetime) -> None:
    """A page goes whole, once all its incidents are old and it has nothing left to say."""
    recent = col(Incident.closed_at).is_(None) | (col(Incident.closed_at) >= before)
    needed = select(Page.id).where(
        col(Page.id).in_(select(Incident.page_id).where(recent)) | col(Page.id).in_(select(Message.page_id))
    )
    unneeded = col(Incident.page_id).is_(None) | col(Incident.page_id).not_in(needed)
    session.exec(delete(Incident).where(col(Incident.closed_at) < before, unneeded))
    session.exec(delete(Page).where(col(Page.id).not_in(needed)))
    session.exec(delete(Mute).where(col(Mute.until) < before))
