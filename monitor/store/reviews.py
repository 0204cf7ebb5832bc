"""What the judge and reviewers made of stored replies. It holds no text, and goes when the reply does."""

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from monitor.store.tables import NEVER_REUSE_IDS, BigId


class FrozenReply(SQLModel, table=True):
    """A reply that the judge scores again and again, to show whether the judge itself has moved."""

    __tablename__ = "frozen_reply"

    replay_id: int = Field(primary_key=True, foreign_key="replay.id", ondelete="CASCADE", sa_type=BigId)
    verdicts: list[str] = Field(sa_type=JSON)


class ReviewItem(SQLModel, table=True):
    """One check's verdict on one reply, drawn for review."""

    __tablename__ = "review_item"
    __table_args__ = (NEVER_REUSE_IDS,)  # An exported sheet names its rows by id.

    id: int = Field(default=None, primary_key=True)
    replay_id: int = Field(foreign_key="replay.id", ondelete="CASCADE", index=True, sa_type=BigId)
    route: str
    name: str  # The check's.
    verdict: str
    stratum: str  # `failure`, `pass` or `disagreement`.
    reach: float  # The verdicts that it would stand for if it were its stratum's only item.


class ReviewMark(SQLModel, table=True):
    __tablename__ = "review_mark"

    item_id: int = Field(primary_key=True, foreign_key="review_item.id", ondelete="CASCADE")
    reviewer: str = Field(primary_key=True)
    wrong: bool
    tag: str | None = None
