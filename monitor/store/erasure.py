"""Deleting on request, and making sure that deleted text is really gone."""

from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import col, delete, select

from monitor.errors import UserError
from monitor.logs.ids import Id
from monitor.store.database import Store
from monitor.store.erased import id_hash
from monitor.store.tables import Erasure, Probe

_BATCH = 5000


class ErasureResult(NamedTuple):
    probes: int
    unmatched: list[Id]


def erase(store: Store, key: bytes, ids: Collection[Id]) -> ErasureResult:
    """Delete the probes of these records and users, with their replays, and remember the ids."""
    hashes = {id: {id_hash(key, Id(id.kind, text)) for text in _spellings(id.text)} for id in ids}
    wanted = set[str]().union(*hashes.values())
    with store.write() as session:
        session.add_all(Erasure(id_hash=each) for each in wanted - set(session.exec(select(Erasure.id_hash))))
        probes = session.exec(select(Probe.id, Probe.id_hashes)).all()
        doomed = [number for number, own in probes if not wanted.isdisjoint(own)]
        for start in range(0, len(doomed), _BATCH):
            session.exec(delete(Probe).where(col(Probe.id).in_(doomed[start : start + _BATCH])))
    if not clear_deleted_text(store):
        raise UserError("the rows are erased, but a slow reader keeps their old data on disk; run this again")
    stored = {each for _, own in probes for each in own}
    return ErasureResult(len(doomed), [id for id, own in hashes.items() if own.isdisjoint(stored)])


def _spellings(text: str) -> set[str]:
    """A probe from schema 0001 has the hash of its id in the letter case that was logged."""
    return {text.casefold(), text, text.upper(), text.title()}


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
