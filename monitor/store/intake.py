"""What intake remembers between samples: its place, and how the logs usually look."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlmodel import Session

from detectors.conversation import JsonObject
from monitor.logs.exchange import Exchange
from monitor.logs.reasons import unreadable
from monitor.store.checkpoints import load_checkpoint, save_checkpoint

_ENOUGH_RECORDS = 10
_DAY = timedelta(days=1)


class Waiting(BaseModel):
    """The traffic of a route that the cap on watches has no room for, since it was first seen."""

    span: timedelta
    sampled: int = 0
    requests: float = 0

    @property
    def requests_per_day(self) -> float:
        return self.requests * (_DAY / self.span)

    def later(self, span: timedelta) -> "Waiting":
        return self.model_copy(update={"span": self.span + span})

    def plus(self, sampled: int, per_entry: float, span: timedelta) -> "Waiting":
        requests = self.requests + sampled * per_entry * (span / _DAY)
        return Waiting(span=self.span, sampled=self.sampled + sampled, requests=requests)


class IntakeState(BaseModel):
    position: JsonObject = Field(default_factory=dict)
    tried_at: datetime | None = None  # When the source was last asked,
    sampled_at: datetime | None = None  # when it last answered,
    traffic_at: datetime | None = None  # and when it last had traffic to watch.
    first_sampled_at: datetime | None = None
    failures: int = 0  # Intakes in a row that failed,
    problem: str = ""  # and why the last one did.
    unreadable: bool = False  # Far fewer records than usual hold a reply.
    lately: Counter[str] = Field(default_factory=Counter)  # Records since that was last judged.
    observed: timedelta = timedelta(0)
    usually_answered: float = 0  # The share of records that hold a reply.
    skipped: dict[str, int] = Field(default_factory=dict)  # Since the first intake, by reason.
    unwatched: list[str] = Field(default_factory=list)  # Routes beyond the cap on watches.
    waiting: dict[str, Waiting] = Field(default_factory=dict)

    @classmethod
    def load(cls, session: Session) -> "IntakeState":
        return cls.model_validate(load_checkpoint(session, "intake"))

    def save(self, session: Session) -> None:
        save_checkpoint(session, "intake", self.model_dump(mode="json"))

    @property
    def too_early_to_count(self) -> bool:
        """Whether too little time has been seen to say how many requests a day brings."""
        return timedelta(0) < self.observed < timedelta(minutes=10)

    def advance(self, position: JsonObject, skipped: Counter[str], now: datetime) -> None:
        self.position, self.tried_at, self.sampled_at, self.failures = position, now, now, 0
        self.first_sampled_at = self.first_sampled_at or now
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

    def follow_format(self, exchanges: Sequence[Exchange], skipped: Counter[str]) -> None:
        """Small samples are added up until they are enough to judge by."""
        self.lately["read"] += len(exchanges)
        self.lately["answered"] += sum(exchange.answer is not None for exchange in exchanges)
        self.lately["records"] += len(exchanges) + unreadable(skipped)
        if self.lately["records"] < _ENOUGH_RECORDS:
            return
        answered = self.lately["answered"] / self.lately["records"]
        self.unreadable = not self.lately["read"] or answered < self.usually_answered / 3
        if not self.unreadable:
            weight = 0.1 if self.usually_answered else 1
            self.usually_answered += (answered - self.usually_answered) * weight
        self.lately = Counter()
