"""Incidents, the pages that announce them, mutes, and health alerts. None holds user text."""

from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, Column, ColumnElement, Dialect, Index, String, TypeDecorator
from sqlmodel import Field, Session, SQLModel, col, select

from detectors.findings import Change, IncidentCause
from monitor.errors import UserError
from monitor.store.tables import NEVER_REUSE_IDS, Watch


class TypedJson(TypeDecorator[Any]):
    """JSON that is read back as `kind`. The engine's serializer writes a dataclass as an object."""

    impl = JSON
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__(none_as_null=True)
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return self._adapter.validate_python(value)


class Page(SQLModel, table=True):
    """The incidents that share a cause and a channel: one Slack thread."""

    __table_args__ = (NEVER_REUSE_IDS,)

    id: int = Field(default=None, primary_key=True)
    channel: str | None = None  # As a route's settings name it; None for the default one.
    opened_at: datetime
    ended_at: datetime | None = None
    remind_at: datetime | None = Field(default=None, index=True)
    slack_channel: str | None = None  # Slack's ids of the first message, if a bot posted it.
    slack_ts: str | None = None


class Incident(SQLModel, table=True):
    """A watch's confirmed changes. Only a regression is ever open, and a watch has at most one that is."""

    __table_args__ = (Index("ix_incident_open", "closed_at", "watch_id"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    watch_id: int = Field(foreign_key="watch.id", index=True)
    page_id: int | None = Field(default=None, foreign_key="page.id", index=True)
    severity: str  # `regression` or `notice`.
    state: str  # `open` or `acknowledged`, then `recovered`, `accepted` or `dropped`. A notice is `noted`.
    cause: IncidentCause = Field(sa_type=String)
    changes: list[Change] = Field(
        default_factory=list, sa_column=Column(TypedJson(list[Change]), nullable=False)
    )
    evidence: list[str] = Field(default_factory=list, sa_type=JSON)
    host: str | None = None
    reproduced: bool | None = None
    repeats: int = 1  # How often a notice was given.
    onset: datetime
    opened_at: datetime
    updated_at: datetime  # When its figures were last stated.
    worsened_at: datetime | None = None
    muted_until: datetime | None = Field(default=None, index=True)
    closed_at: datetime | None = None
    reason: str | None = None  # Why it was dropped.
    handled_by: str | None = None  # Who acknowledged or accepted it.

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(change.metric for change in self.changes))

    def is_muted(self, now: datetime) -> bool:
        return self.muted_until is not None and self.muted_until > now


class Mute(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    route: str  # A pattern, as is the next.
    deployment: str
    until: datetime
    reason: str = ""


class HealthAlert(SQLModel, table=True):
    """An open one."""

    __tablename__ = "trouble"

    key: str = Field(primary_key=True)
    problem: str
    since: datetime
    watches: list[int] = Field(default_factory=list, sa_type=JSON)  # Those that it is about.


_OPEN = col(Incident.closed_at).is_(None)


def _incidents(session: Session, *conditions: ColumnElement[bool]) -> list[tuple[Incident, Watch]]:
    """Oldest first."""
    return list(
        session.exec(select(Incident, Watch).join(Watch).where(*conditions).order_by(col(Incident.id)))
    )


def all_incidents(session: Session, only_open: bool = False) -> list[tuple[Incident, Watch]]:
    return _incidents(session, _OPEN) if only_open else _incidents(session)


def open_regressions(session: Session) -> list[tuple[Incident, Watch]]:
    """Those on retired watches are left out, and come back if the route does."""
    return _incidents(session, _OPEN, col(Watch.retired_at).is_(None))


def paged_upstream(session: Session) -> set[tuple[str, str]]:
    """The endpoint and model of each deployment that has an open upstream regression."""
    return {(w.endpoint, w.model) for each, w in open_regressions(session) if each.cause == "upstream"}


def incidents_since(session: Session, start: datetime) -> list[tuple[Incident, Watch]]:
    """Those that had not yet closed at that time."""
    return _incidents(session, _OPEN | (col(Incident.closed_at) >= start))


def incidents_on_page(session: Session, page_id: int | None) -> list[tuple[Incident, Watch]]:
    return _incidents(session, col(Incident.page_id) == page_id) if page_id else []


def find_incident(session: Session, number: int) -> tuple[Incident, Watch]:
    incident = session.get(Incident, number) if 0 < number < 2**31 else None
    if incident is None:
        raise UserError(f"there is no incident {number}; `driftpanel incidents` lists them")
    return incident, session.get_one(Watch, incident.watch_id)


def open_health_alerts(session: Session) -> list[HealthAlert]:
    return list(session.exec(select(HealthAlert).order_by(col(HealthAlert.since))))
