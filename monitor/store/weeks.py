"""The weeks that reports cover: which are due, and the conclusions of those that were sent."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Field, Session, SQLModel, and_, col, func, select

from monitor.config.reports import WEEKDAYS, WeeklyConfig
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.tables import Watch
from monitor.store.tallies import midnight

WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Week:
    """Seven whole UTC days."""

    start: datetime

    @classmethod
    def up_to(cls, now: datetime) -> "Week":
        return cls(midnight(now) + timedelta(days=1) - WEEK)

    @property
    def end(self) -> datetime:
        return self.start + WEEK

    def holds(self, time: Any) -> ColumnElement[bool]:
        return and_(col(time) >= self.start, col(time) < self.end)


class WeekResult(SQLModel, table=True):
    """One metric of one watch, kept so that Grafana can show what SQL could not work out."""

    __tablename__ = "week_result"

    ended_at: datetime = Field(primary_key=True)
    watch_id: int = Field(primary_key=True, foreign_key="watch.id", ondelete="CASCADE")
    metric: str = Field(default="", primary_key=True)  # Empty for a watch with no scored reply.
    place: int  # In the report: what needs attention comes first.
    status: str
    problem: str
    blind_spots: str
    findable_drop: float | None = None
    level: str = ""  # In words, each with its interval, as are the next two.
    last_week: str = ""
    baseline: str = ""
    replies: int = 0


def reported_weeks(session: Session, most: int) -> list[Week]:
    """Newest first."""
    ends = select(WeekResult.ended_at).distinct().order_by(col(WeekResult.ended_at).desc())
    return [Week(end - WEEK) for end in session.exec(ends.limit(most))]


def due_weeks(session: Session, settings: WeeklyConfig, now: datetime) -> list[Week]:
    """The latest week and, after a long downtime, the week in which that began."""
    today = midnight(now - timedelta(hours=settings.hour))
    latest = Week(today - timedelta(days=(today.weekday() - WEEKDAYS.index(settings.day)) % 7) - WEEK)
    installed = session.exec(select(func.min(Watch.first_seen_at))).one()
    if not settings.enabled or installed is None or installed >= latest.end:
        return []
    if not (reported := load_checkpoint(session, "weekly").get("until")):
        return [latest]
    interrupted = Week(datetime.fromisoformat(reported))
    if interrupted.start >= latest.end:
        return []
    return [interrupted, latest] if interrupted.end <= latest.start else [latest]


def mark_reported(session: Session, week: Week) -> None:
    save_checkpoint(session, "weekly", {"until": week.end.isoformat()})
