"""Each deployment's tripwire. Its row holds hashes and numbers."""

from datetime import datetime, timedelta

from sqlalchemy import JSON
from sqlmodel import Field, Session, SQLModel, select

from detectors.findings import Change
from monitor.store.incidents import ChangeList
from monitor.store.tables import Json

_NEWS_FOR = timedelta(days=1)


class Tripwire(SQLModel, table=True):
    endpoint: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    sensor: Json = Field(default_factory=dict, sa_type=JSON)  # A `Sensor`.
    last_turn_at: datetime | None = None
    failure: str | None = None  # Why its last turn ended early, in words.
    trips: list[Change] = Field(default_factory=list, sa_type=ChangeList)  # The latest alone.
    tripped_at: datetime | None = None
    # Its calls on one UTC day, and their cost. `tally_of` names that day and the budget's unit.
    tally_of: str = ""
    calls: int = 0
    spent: float = 0


def all_tripwires(session: Session) -> dict[tuple[str, str], Tripwire]:
    return {(row.endpoint, row.model): row for row in session.exec(select(Tripwire))}


def recent_trip(session: Session, endpoint: str, model: str, now: datetime) -> Change | None:
    lately = select(Tripwire.trips, Tripwire.tripped_at).filter_by(endpoint=endpoint, model=model)
    trips, at = session.exec(lately).first() or ([], None)
    return trips[-1] if at and now - at < _NEWS_FOR else None
