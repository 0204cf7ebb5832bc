"""What replicas share about their replays: turns under a rate limit, and digests of response ids."""

import time
from collections.abc import Sequence

from sqlalchemy import BigInteger, case, extract, func
from sqlmodel import Field, Session, SQLModel, col, delete, insert, select

from monitor.store.database import Store, upsert

IDS_KEPT = 20_000


class EndpointTurn(SQLModel, table=True):
    """The last turn that was booked: `wait` seconds after `booked_at`."""

    __tablename__ = "endpoint_turn"

    endpoint: str = Field(primary_key=True)
    booked_at: float
    wait: float


class ResponseId(SQLModel, table=True):
    __tablename__ = "response_id"

    serial: int = Field(primary_key=True, sa_type=BigInteger, sa_column_kwargs={"autoincrement": False})
    endpoint: str
    id_digest: str
    exchange_digest: str


class StoredReplicas:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_serial = 0

    def book_turn(self, endpoint: str, gap: float) -> float:
        with self._store.write(alone=False) as session:
            session.connection()  # SQLite's lock must be ours before the time is read.
            # The server's clock, so that replicas need not agree on the time.
            now = time.time() if self._store.file else extract("epoch", func.clock_timestamp())
            # Without `abs`, a clock that is set back an hour would hold replays for an hour.
            left = col(EndpointTurn.wait) + gap - func.abs(now - col(EndpointTurn.booked_at))
            book = upsert(session, EndpointTurn).values(endpoint=endpoint, booked_at=now, wait=0)
            book = book.on_conflict_do_update(
                index_elements=["endpoint"], set_={"booked_at": now, "wait": case((left > 0, left), else_=0)}
            )
            return float(session.exec(book.returning(col(EndpointTurn.wait))).scalar_one())

    def trade_ids(self, ours: Sequence[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
        """One caller at a time. Writers take turns too, so serials appear in order and none is missed."""
        newer = select(ResponseId).where(ResponseId.serial > self._last_serial)
        with self._store.write() if ours else self._store.read() as session:
            theirs = session.exec(newer.order_by(col(ResponseId.serial))).all()
            last = theirs[-1].serial if theirs else self._last_serial
            if ours:
                _append(session, ours, last)
        self._last_serial = last + len(ours)
        return [(row.endpoint, row.id_digest, row.exchange_digest) for row in theirs]


def _append(session: Session, ids: Sequence[tuple[str, str, str]], after: int) -> None:
    rows = [
        {"serial": serial, "endpoint": endpoint, "id_digest": key, "exchange_digest": exchange}
        for serial, (endpoint, key, exchange) in enumerate(ids, after + 1)
    ]
    session.exec(insert(ResponseId), params=rows)
    session.exec(delete(ResponseId).where(col(ResponseId.serial) <= after + len(ids) - IDS_KEPT))
