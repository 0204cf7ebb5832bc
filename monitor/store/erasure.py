"""Deleting on request, and making sure that deleted text is really gone."""

from collections.abc import Collection

from sqlmodel import col, delete, select

from monitor.errors import UserError
from monitor.store.database import Store
from monitor.store.tables import Probe

_BATCH = 5000


def erase(store: Store, record_hashes: Collection[str], user_hashes: Collection[str]) -> int:
    """Delete the probes made from these records or for these users, with all their replays."""
    with store.write() as session:
        probes = session.exec(select(Probe.id, Probe.record_hash, Probe.user_hash)).all()
        ids = [id for id, record, user in probes if record in record_hashes or user in user_hashes]
        for start in range(0, len(ids), _BATCH):
            session.exec(delete(Probe).where(col(Probe.id).in_(ids[start : start + _BATCH])))
    if not clear_deleted_text(store):
        raise UserError(
            "the rows are erased, but a long-running reader keeps old pages alive; run this again"
        )
    return len(ids)


def clear_deleted_text(store: Store) -> bool:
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
