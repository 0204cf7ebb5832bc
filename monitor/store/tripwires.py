"""Each deployment's tripwire. Its row holds hashes and numbers."""

from datetime import datetime, timedelta

from sqlalchemy import JSON, Column
from sqlmodel import Field, Session, SQLModel, col, select

from detectors.findings import Change
from monitor.store.incidents import TypedJson
from monitor.store.tables import Json

_NEWS_FOR = timedelta(days=1)


class Tripwire(SQLModel, table=True):
    endpoint: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    sensor: Json = Field(default_factory=dict, sa_type=JSON)  # A `Sensor`.
    last_turn_at: datetime | None = None
    failure: str | None = None  # Why its last turn ended early, in words.
    trip: Change | None = Field(default=None, sa_column=Column(TypedJson(Change | None)))  # The latest.
    tripped_at: datetime | None = None
    # Its calls on one UTC day, and their cost. `tally_of` names that day and the budget's unit.
    tally_of: str = ""
    calls: int = 0
    spent: float = 0


def all_tripwires(session: Session) -> dict[tuple[str, str], Tripwire]:
    return {(row.endpoint, row.model): row for row in session.exec(select(Tripwire))}


def recent_trip(session: Session, endpoint: str, model: str, now: datetime) -> Change | None:
    lately = select(col(Tripwire.trip)).where(col(Tripwire.tripped_at) > now - _NEWS_FOR)
    return session.exec(lately.filter_by(endpoint=endpoint, model=model)).first()
