"""Removing text: by age, and on request."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, delete, or_, select

from monitor.errors import UserError
from monitor.store.database import Store
from monitor.store.panels import HOLDS_TEXT, blank_probes
from monitor.store.tables import Probe, Replay

_BATCH = 5000


def expire(session: Session, before: datetime, now: datetime) -> bool:
    """Remove one batch of what is older than `before`, and say whether more remains. Tallies stay."""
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


def erase(store: Store, record_hashes: Collection[str], user_hashes: Collection[str]) -> int:
    """Delete the probes made from these records or for these users, with all their replays."""
    with store.write() as session:
        probes = session.exec(select(Probe.id, Probe.record_hash, Probe.user_hash)).all()
        ids = [id for id, record, user in probes if record in record_hashes or user in user_hashes]
        for start in range(0, len(ids), _BATCH):
            session.exec(delete(Probe).where(col(Probe.id).in_(ids[start : start + _BATCH])))
    if not scrub(store):
        raise UserError(
            "the rows are erased, but a long-running reader keeps old pages alive; run this again"
        )
    return len(ids)


def scrub(store: Store) -> bool:
    """Clear deleted text out of the database's own files, as far as a client can. False if it was busy."""
    with store.engine.connect() as connection:
        driver = connection.connection.driver_connection
        assert driver is not None
        if store.file:
            # Free pages are overwritten as they are freed, but the write-ahead log still holds the old ones.
            busy, *_ = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not busy
        driver.autocommit = True
        try:
            driver.execute("VACUUM probe, replay")
        finally:
            driver.autocommit = False
        return True
