"""Which weeks have been reported, and which are due."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import Session, col, select

from monitor.config.reports import WEEKDAYS, WeeklyConfig
from monitor.report.sums import WEEK, Week
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.tables import Watch
from monitor.store.tallies import midnight
from monitor.store.weeks import WeekResult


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
