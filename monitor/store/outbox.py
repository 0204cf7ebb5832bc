"""What has yet to be said. A message is queued in the transaction that makes it true."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import JSON
from sqlmodel import Field, Session, SQLModel, col, select

from monitor.store.database import upsert
from monitor.store.tables import NEVER_REUSE_IDS, Json

Kind = Literal[
    "opened",  # A page's first message.
    "reminder",
    "ended",
    "chart",
    "news",  # A reply that tells what has happened to some of a page's incidents.
    "refresh",  # A rewrite of its first message.
    "trouble",  # A health alert,
    "mended",  # and its end. Release 0.1.0 stored this name.
    "digest",
    "notice",  # A deployment has changed, and nobody is paged.
]
THREAD_ONLY = ("chart", "news", "refresh")  # A webhook has no threads, so only a bot sends these.
# Nothing is put off for longer, so a later time was set by a clock that has since jumped back.
LONGEST_WAIT = timedelta(hours=2)


class Message(SQLModel, table=True):
    """It refers to its page and is worded when it is sent, so it is current and holds no prompt or reply."""

    __tablename__ = "outbox"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: int = Field(default=None, primary_key=True)
    kind: str
    topic: str  # Messages on one topic are sent in order.
    key: str | None = Field(default=None, unique=True)  # Its row outlives the sending, to refuse a second.
    page_id: int | None = Field(default=None, foreign_key="page.id")
    facts: Json = Field(default_factory=dict, sa_type=JSON)
    queued_at: datetime
    due_at: datetime | None = Field(index=True)  # None once sent.
    attempts: int = 0
    error: str | None = None  # Why the last attempt failed.

    def is_due(self, now: datetime) -> bool:
        return self.due_at is not None and not now < self.due_at <= now + LONGEST_WAIT


def queue(
    session: Session, kind: Kind, topic: str, now: datetime, *, facts: Json, page_id: int | None = None
) -> None:
    session.add(Message(kind=kind, topic=topic, page_id=page_id, facts=facts, queued_at=now, due_at=now))


def queue_once(session: Session, kind: Kind, topic: str, key: str, now: datetime, facts: Json) -> bool:
    """False if `key` was used before."""
    row = upsert(session, Message).values(
        kind=kind, topic=topic, key=key, facts=facts, queued_at=now, due_at=now, attempts=0
    )
    return session.exec(row.on_conflict_do_nothing().returning(col(Message.id))).first() is not None


def queue_digest(
    session: Session, key: str, title: str, lines: Sequence[str], link: str | None, now: datetime
) -> bool:
    """Queue plain lines for the default channel. False if `key` was used before."""
    facts = {"title": title, "lines": list(lines), "link": link}
    return queue_once(session, "digest", f"digest {key}", key, now, facts)


def pending(session: Session) -> list[Message]:
    """Oldest first."""
    return list(
        session.exec(select(Message).where(col(Message.due_at).is_not(None)).order_by(col(Message.id)))
    )
