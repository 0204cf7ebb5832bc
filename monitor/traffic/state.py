"""What intake remembers between samples: its place, and how the logs usually look."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlmodel import Session

from detectors.conversation import JsonObject
from monitor.logs.exchange import UNREADABLE, Exchange
from monitor.store.checkpoints import recall, remember

_ENOUGH_RECORDS = 10


class IntakeState(BaseModel):
    position: JsonObject = Field(default_factory=dict)
    tried_at: datetime | None = None  # When the source was last asked,
    sampled_at: datetime | None = None  # when it last answered,
    traffic_at: datetime | None = None  # and when it last had traffic to watch.
    failures: int = 0  # Intakes in a row in which it did not answer.
    observed: timedelta = timedelta(0)
    usually_answered: float = 0  # The share of records that hold a reply.
    skipped: dict[str, int] = Field(default_factory=dict)  # Since the first intake, by reason.
    unwatched: list[str] = Field(default_factory=list)  # Routes beyond the cap on watches.

    @classmethod
    def load(cls, session: Session) -> "IntakeState":
        return cls.model_validate(recall(session, "intake"))

    def save(self, session: Session) -> None:
        remember(session, "intake", self.model_dump(mode="json"))

    @property
    def is_glimpse(self) -> bool:
        """Whether too little time has been seen to say how many requests a day brings."""
        return timedelta(0) < self.observed < timedelta(minutes=10)

    def advance(self, position: JsonObject, skipped: Counter[str], now: datetime) -> None:
        self.position, self.sampled_at, self.failures = position, now, 0
        self.skipped = dict(skipped + Counter(self.skipped))

    def span(self, exchanges: Sequence[Exchange], now: datetime) -> timedelta:
        """How much time's traffic a sample stands for. A stray wrong time at either end is ignored."""
        times = sorted(exchange.time for exchange in exchanges if exchange.time) or [now]
        stray = len(times) // 100
        return max(times[-1 - stray] - times[stray], now - (self.traffic_at or now), timedelta(seconds=1))

    def weigh(self, span: timedelta, now: datetime) -> float:
        """A sample's weight in a running mean over about a day."""
        self.observed, self.traffic_at = min(self.observed + span, timedelta(days=1)), now
        return min(span / self.observed, 1)

    def stopped_parsing(self, exchanges: Sequence[Exchange], skipped: Counter[str]) -> bool | None:
        """Whether far fewer records than usual hold a reply; None if there are too few to say."""
        records = len(exchanges) + sum(skipped[reason] for reason in UNREADABLE)
        if records < _ENOUGH_RECORDS:
            return None
        answered = sum(exchange.answer is not None for exchange in exchanges) / records
        if not exchanges or answered < self.usually_answered / 3:
            return True
        self.usually_answered += (answered - self.usually_answered) * (0.1 if self.usually_answered else 1)
        return False
