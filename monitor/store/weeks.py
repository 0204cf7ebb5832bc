"""Each weekly report's conclusions, kept so that Grafana can show what SQL could not work out."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class WeekResult(SQLModel, table=True):
    """One metric of one watch. A watch with no scored reply has a single row with an empty metric."""

    __tablename__ = "week_result"

    ended_at: datetime = Field(primary_key=True)
    watch_id: int = Field(primary_key=True, foreign_key="watch.id", ondelete="CASCADE")
    metric: str = Field(default="", primary_key=True)
    place: int  # In the report: what needs attention comes first.
    status: str
    problem: str
    blind_spots: str
    findable_drop: float | None = None
    level: str = ""  # In words, each with its interval, as are the next two.
    last_week: str = ""
    baseline: str = ""
    replies: int = 0
