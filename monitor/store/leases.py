"""Lease rows: one replica at a time does each job, and one that lost its lease cannot write."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout
from sqlalchemy import extract, func
from sqlmodel import Field, Session, SQLModel, col, delete, select, update

from monitor.errors import UserError
from monitor.store.database import Store, upsert

LEASE_SECONDS = 30
_NOW = extract("epoch", func.now())  # The database's clock, so that replicas need not agree on the time.


class LeaseRow(SQLModel, table=True):
    __tablename__ = "lease"

    name: str = Field(primary_key=True)
    token: str  # New at every taking: the fence.
    expires: float


class LeaseLost(Exception):
    """Another replica has taken the job over."""


@dataclass(frozen=True)
class Lease:
    store: Store
    name: str
    token: str
    note_progress: Callable[[], None]  # A long job calls it at each step, to show that it is not stuck.

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that runs only if the lease is still ours, and keeps it ours until the commit."""
        with self.store.write() as session:
            if not _extend(session, [self.token]):
                raise LeaseLost(self.name)
            yield session


class Leases:
    """The leases of one daemon. Call `renew` well within every `LEASE_SECONDS`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: set[str] = set()

    @contextmanager
    def take(self, name: str, on_progress: Callable[[], None] = lambda: None) -> Iterator[Lease | None]:
        """The lease, or None while someone else holds it."""
        token = uuid.uuid4().hex
        with self._store.write(alone=False) as session:
            terms = {"token": token, "expires": _NOW + LEASE_SECONDS}
            claim = upsert(session, LeaseRow).values(name=name, **terms)
            claim = claim.on_conflict_do_update(
                index_elements=["name"], set_=terms, where=col(LeaseRow.expires) < _NOW
            )
            taken = session.connection().execute(claim.returning(col(LeaseRow.name))).first()
        if not taken:
            yield None
            return
        self._held.add(token)
        try:
            yield Lease(self._store, name, token, on_progress)
        finally:
            self._held.remove(token)
            with self._store.write(alone=False) as session:
                session.connection().execute(delete(LeaseRow).where(col(LeaseRow.token) == token))

    def renew(self) -> None:
        if tokens := list(self._held):
            with self._store.write(alone=False) as session:
                _extend(session, tokens)


def leases_held(session: Session) -> set[str]:
    """By any replica."""
    return set(session.exec(select(LeaseRow.name).where(col(LeaseRow.expires) >= _NOW)))


def _extend(session: Session, tokens: list[str]) -> int:
    ours = update(LeaseRow).where(col(LeaseRow.token).in_(tokens))
    return session.connection().execute(ours.values(expires=_NOW + LEASE_SECONDS)).rowcount


@contextmanager
def sole_daemon(store: Store) -> Iterator[None]:
    """On SQLite, refuse a second daemon, and free the leases of one that crashed."""
    if store.file is None:
        yield
        return
    try:
        lock = FileLock(f"{store.file}.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"another daemon is running on {store.file}; stop it, or use PostgreSQL to run several"
        ) from None
    with lock:
        with store.write() as session:
            session.exec(delete(LeaseRow))
        yield
